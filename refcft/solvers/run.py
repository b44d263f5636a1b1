"""The outcome of one training, or of one direct solve."""

from dataclasses import dataclass, field

import numpy as np

from refcft._base.types import Array


@dataclass(frozen=True, eq=False)
class Run:
    """One member of an ensemble. A method that needs no training has a single run.

    index: its place in the ensemble. With the seed, this fixes all of its numbers.
    weights: (correlators, parameters), the best so far. A direct solver's are coefficients of f.
    anchors: the values of G that it aims at.
    loss: the loss of `weights`, which were reached at `best_step` of its `steps`.
    stopped: 'patience', 'max_epochs', 'non_finite' or 'solved'. It is empty during training.
    nodes: the number of nodes at which the network is evaluated; 0 means the whole grid.
    coarse: whether its next steps may use the coarse grid.
    losses: the loss before each step, if that was asked for.
    state: during training, (3, correlators, parameters): the weights now, and Adam's two sums.

    >>> Run(0, weights=np.zeros((1, 9)), anchors=np.ones(1), loss=1e-7, stopped="solved")
    Run(index=0, loss=1e-07, best_step=0, steps=0, stopped='solved')
    """

    index: int
    weights: Array = field(repr=False)
    anchors: Array = field(repr=False)
    loss: float = np.inf
    best_step: int = 0
    steps: int = 0
    stopped: str = ""
    nodes: int = field(default=0, repr=False)
    coarse: bool = field(default=False, repr=False)
    losses: Array | None = field(default=None, repr=False)
    state: Array | None = field(default=None, repr=False)

    @property
    def is_finite(self) -> bool:
        """Whether it came to an end without overflowing."""
        return self.stopped != "non_finite" and bool(np.isfinite(self.loss))
