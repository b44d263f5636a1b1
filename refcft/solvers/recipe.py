"""How a problem is trained. The defaults are those of the authors' public scripts."""

from dataclasses import dataclass, field, fields
from typing import Any

from refcft._base.inputs import integer, one_of, within

LOSS_CUT = 1e-4  # unless a case has its own
LEAST_GAIN = 1e-8  # a smaller drop of the loss is no improvement


def _setting(default: Any, meaning: str, *allowed: Any) -> Any:
    """`allowed` is a list of names, or the least and the greatest number."""
    return field(default=default, metadata={"meaning": meaning, "allowed": allowed})


@dataclass(frozen=True)
class Recipe:
    """The settings of a training. `reconstruct` takes each field as a keyword.

    Each is also an option of the command line, where z_min is --z-min, and `refcft reconstruct
    --help` says what they mean. Numbers may be given as text.

    >>> Recipe(width=128, learning_rate="1e-3").learning_rate
    0.001
    """

    z_min: float = _setting(0.01, "first grid point on the line", "1e-9", "0.999999999")
    z_max: float = _setting(0.9, "last grid point on the line", "1e-9", "0.999999999")
    n_points: int = _setting(1000, "number of grid points", 2, 100_000)
    width: int = _setting(64, "neurons in each hidden layer", 1, 1024)
    depth: int = _setting(2, "number of hidden layers", 1, 16)
    activation: str = _setting("gelu", "activation function", "gelu", "tanh", "relu")
    harmonics: int = _setting(1, "harmonics of the embedding (12.4) on a circle", 1, 16)
    # The paper's text says that this is of order one; the scripts use 100.
    anchor_weight: float = _setting(100.0, "lambda of (2.5)", "1e-12", "1e12")
    optimizer: str = _setting("adam", "Adam, or plain gradient descent", "adam", "gd")
    learning_rate: float = _setting(5e-4, "initial learning rate", "1e-12", 100)
    gamma: float = _setting(0.98, "factor on the learning rate at each drop", "1e-6", 1)
    step_size: int = _setting(500, "steps between drops of the learning rate", 1, 10**8)
    min_learning_rate: float = _setting(1e-5, "the rate never drops below this", 0, 100)
    weight_decay: float = _setting(1e-6, "added to the gradient, times the weights", 0, 1)
    patience: int = _setting(5000, "stop after this many steps with no gain of 1e-8", 1, 10**9)
    max_epochs: int = _setting(200_000, "stop after this many steps", 1, 10**7)
    evaluation: str = _setting("nodes", "where the network is evaluated", "nodes", "direct")
    loss_cut: float = _setting(LOSS_CUT, "leave out runs whose loss is above this", 0, "1e300")

    def __post_init__(self) -> None:
        """Turn text into numbers, and refuse what is out of range."""
        for setting in fields(self):
            name, allowed = setting.name, setting.metadata["allowed"]
            value = getattr(self, name)
            if setting.type is int:
                object.__setattr__(self, name, integer(value, name, *allowed))
            elif setting.type is float:
                object.__setattr__(self, name, float(within(value, name, *allowed)))
            else:
                one_of(value, name, allowed)
        if self.z_min >= self.z_max:
            raise ValueError(f"z_min = {self.z_min} is not below z_max = {self.z_max}; lower it")
        if self.n_points * self.width * self.depth > 3e7:
            raise ValueError("n_points * width * depth is above the limit of 3e7; lower one")
