"""Random inputs for every stage. They tell whether a mutant that passes the vectors is wrong.

They are drawn over each stage's whole domain, without regard to the stored vectors. A number is
sometimes exactly zero, and points sometimes coincide, since mistakes hide there.
"""

from collections.abc import Callable, Sequence
from typing import Any

from refcft._base.files import Json
from refcft._base.streams import stream
from refcft.golden.spectral import random_prior
from refcft.golden.training import one_equation, random_network, random_system
from refcft.oracles.cases import case

ACTIVATIONS = ("gelu", "tanh", "relu")


class Draws:
    """A source of random inputs. It has a method for each family of stages."""

    def __init__(self, seed: int) -> None:
        self.random = stream(seed)

    def like(self, id: str, example: Json) -> Json:
        """A random input with the keys of this vector's, and for the same case, net or scheme."""
        if "case" in example:
            return self._correlator(example["case"], example["parameters"])
        family = id.split("/")[0].split("-")[0]
        draw: Callable[[Json], Json] = getattr(self, f"_{family}")
        drawn = draw(example)
        return {key: drawn.get(key, example[key]) for key in example}

    def _real(self, least: float, most: float) -> float:
        if least <= 0 <= most and self.random.rand() < 0.1:
            return 0.0
        return self.random.uniform(least, most)

    def _integer(self, least: int, most: int) -> int:
        return int(self.random.randint(least, most + 1))

    def _one_of(self, choices: Sequence[Any]) -> Any:
        return choices[self.random.randint(len(choices))]

    def _z(self) -> float:
        return self._one_of([0.5, *self.random.uniform(0.02, 0.98, 9).tolist()])

    def _widths(self) -> list[int]:
        hidden = [self._integer(1, 5) for _ in range(self._integer(0, 3))]
        return [self._one_of([1, 1, 2, 4, 8]), *hidden, 1]

    def _activation(self, example: Json) -> Json:
        return {"x": self._real(-4, 4) * self._one_of([1e-3, 1, 1, 5])}

    def _forward(self, example: Json) -> Json:
        network = random_network(self.random, self._widths(), self._one_of(ACTIVATIONS))
        return network | {"at": [self._real(-2, 2) for _ in range(3)]}

    def _prefactor(self, example: Json) -> Json:
        return {"delta": self._real(-2, 8), "gap": self._real(-2, 8), "z": self._z()}

    def _loss(self, example: Json) -> Json:
        system = random_system(
            self.random,
            self._widths(),
            self._one_of(ACTIVATIONS),
            output=self._one_of(["linear", "log", "arcsinh"]),
            networks=self._integer(1, 4),
            rows=self._integer(1, 3),
            anchors=self._integer(0, 3),
            anchor_weight=self._real(0, 3),
        )
        return system if "equations" in example else one_equation(system, take_turns=True)

    _gradient = _loss

    def _schedule(self, example: Json) -> Json:
        rates = {"learning_rate": self._real(0.01, 0.05), "min_learning_rate": self._real(0, 0.01)}
        steps = {"step_size": self._integer(1, 4), "t": self._integer(1, 20)}
        return rates | steps | {"gamma": self._real(0.5, 1)}

    def _adam(self, example: Json) -> Json:
        size = 10 ** self._real(-9, 1)
        state = {"g": size * self._real(-1, 1), "m": size * self._real(-1, 1)}
        state |= {"v": size**2 * self._real(0, 1), "w": self._real(-2, 2)}
        state |= {"weight_decay": size * self._real(0, 1), "rate": self._real(1e-3, 1)}
        return state | {"t": self._integer(1, 10 ** self._integer(0, 4))}

    def _trajectory(self, example: Json) -> Json:
        rest = {"weight_decay": self._real(0, 0.1), "steps": self._integer(1, 5)}
        return self._loss(example) | self._schedule(example) | rest

    def _blocks(self, example: Json) -> Json:
        spin, dim = 2 * self._integer(0, 4), self._real(2, 6) if "dim" in example else 3
        drawn: Json = {"h": self._real(0.1, 40), "z": self._z(), "spin": spin, "dim": dim}
        drawn["dimension"] = spin + dim - 2 + self._real(0.01, 10)
        if "zbar" not in example:
            return drawn
        if self.random.rand() < 0.2:
            drawn |= {"dimension": self._real(-0.9, -0.1), "spin": 0}
        if self.random.rand() < 0.5:
            return drawn | {"z": [self._z(), 0.0], "zbar": [self._z(), 0.0]}
        x, y = self._real(-1, 0.9), self._real(0.1, 1)
        return drawn | {"z": [x, y], "zbar": [x, -y]}

    def _correlator(self, name: str, parameters: Json) -> Json:
        ranges = {"delta": (0.6, 4), "m": (2.6, 15), "radius": (0.02, 0.48)}
        at = self._real(-2, 2) if "radius" in parameters else self._z()
        drawn = {key: self._real(*ranges[key]) for key in parameters}
        return {"case": name, "parameters": drawn, "at": at}

    def _smoothness(self, example: Json) -> Json:
        p = self._real(-0.4 if "n" in example else 0.25, 4)
        cutoff = self._real(0 if p > 1.75 else 0.01, 0.3)
        return {"p": p, "cutoff": cutoff, "n": [self._integer(0, 30) for _ in range(3)]}

    def _window(self, example: Json) -> Json:
        chosen = case(self._one_of(["gff-boson", "gff-fermion"]), delta=self._real(0.2, 1.5))
        at, gap = self._real(0.1, 0.45), float(chosen.problem.gap)
        known = {"delta": float(chosen.problem.delta), "gap": gap, "z": self._z()}
        return known | {"anchor_at": at, "anchor": chosen.G(at)}

    def _spectral(self, example: Json) -> Json:
        drawn = random_prior(self.random, self._real(0.5, 3), 6, self._integer(1, 4))
        anchors = [
            {"at": self._real(0.1, 0.7), "G": self._real(1, 3), "noise": self._real(0.01, 0.3)}
            for _ in range(self._integer(1, 2))
        ]
        drawn |= {"anchors": anchors, "crossing": [self._real(0.1, 0.4)][: self._integer(0, 1)]}
        drawn |= {"delta": self._real(-0.5, 2), "caution": self._real(0, 1)}
        return drawn | {"at": [self._z(), self._z()]}

    def _kernel(self, example: Json) -> Json:
        count = len(example["at"])
        dim = self._integer(1, 2 if count > 2 else 4)
        choices = [[self._real(-1, 1) for _ in range(dim)] for _ in range(2 * count)]
        return self._net() | {"at": [self._one_of(choices) for _ in range(count)]}

    _cumulants = _kernel

    def _net(self) -> Json:
        sigmas = {"sigma_w": self._real(0.3, 1.3), "sigma_b": self._real(0, 0.8)}
        return sigmas | {"width": self._integer(1, 100)}

    def _couplings(self, example: Json) -> Json:
        return self._net() | {"dim": self._integer(1, 6)}

    def _beta(self, example: Json) -> Json:
        g = [self._real(0.1, 2), self._real(0.5, 5), self._real(-9, 9)]
        return {"dim": self._real(0, 5), "g": g}

    def _flow(self, example: Json) -> Json:
        u = [self._real(1, 3), self._real(-0.5, 0.5), self._real(-0.3, 0.3)]
        ends = {"k_from": self._real(0, 2), "k_to": self._real(0, 2)}
        return ends | {"dim": self._integer(0, 4), "u": u}

    def _exponents(self, example: Json) -> Json:
        counts = {"order": self._integer(5, 9), "components": self._integer(0, 6)}
        return counts | {"dim": self._real(3, 3.9)}
