"""What is known about a correlator before it is reconstructed (section 2.1 of arXiv:2604.18686).

    crossing    G(z) = weight(z) G(1 - z) + source(z)       (1.4), (8.2), (10.8), (12.3)
    split       G(z) = L(z) + H(z)                          (2.1), with L the known low terms
    gap         H(z) is of order z^gap at small z
    ansatz      H(z) = prefactor(z) f(z)                    (2.3), with f to be found
    anchors     G(z0) = G0                                  (2.6)

A problem is data: exact numbers, and formulas as text. It holds no exact answer, so no solver can
read one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from inspect import signature
from typing import Any, NamedTuple

import numpy as np

from refcft import crossing
from refcft._base.files import Json
from refcft._base.formula import evaluate
from refcft._base.inputs import (
    Measured,
    Number,
    integer,
    measured,
    one_of,
    rational,
    rounded,
    spell,
    within,
)
from refcft._base.points import read_point
from refcft._base.precision import Context, Real, mp
from refcft._base.types import Array

MAX_DIMENSION = 100
MAX_PAIRS = 100  # anchors, and likewise operators
MAX_CORRELATORS = 8
MAX_SPIN = 200

KINDS = ("four-point", "thermal", "torus", "annulus")
OUTPUTS = ("linear", "log", "arcsinh")

# The first factor is the gap. The second is how the identity grows at z = 1, by crossing.
PREFACTOR = "abs(z)^gap * abs(1 - z)^(-2*delta)"
# A term with a negative power outweighs the identity, so its image leads at z = 1, as in (7.9).
NEGATIVE_GAP_PREFACTOR = "abs(z)^gap * abs(1 - z)^(gap - 2*delta)"

Pairs = Mapping[Any, Any] | Iterable[tuple[Any, Any]]


class Anchor(NamedTuple):
    """A known value: G at the point `at`."""

    at: Fraction
    G: Measured


class Operator(NamedTuple):
    """A term of G that is known to be there: `weight` times the block of this dimension and spin.

    The weight is the squared OPE coefficient. It is None if it is to be found.
    """

    dimension: Measured
    weight: Measured | None
    spin: int = 0


@dataclass(frozen=True, init=False, repr=False)
class Problem:
    """A crossing equation, with all else that is known of its solution.

    delta: the dimension of the external operator.
    gap: the leading power of G - L at small z. With `operators`, it is where the others begin.
    anchors: {point: G there}. G may carry an uncertainty, as in '2.2024(3)'.
    low, prefactor, weight, source: formulas in z, delta and gap. `low` is L(z).
    partner: the other correlator of a mixed system, or a list of several. Each `weight` is then
        a list: that correlator's row of the crossing matrix (see `o_n_crossing`).
    radius: if given, z = 1/2 + radius exp(i alpha), and a point is the angle alpha / pi.
    output: H / prefactor is f ('linear'), exp(f) ('log') or 2 sinh(f) ('arcsinh').
    operators: {dimension: weight} or {(dimension, spin): weight}; a weight of None is unknown.
    no_positivity: why G is not a positive sum of blocks, if you know that it is not.
    kind: 'four-point', 'thermal', 'torus' or 'annulus'. For the last two G is the partition
        function, a point is Im tau, and the gap is the lowest dimension above the vacuum.
    dim: the dimension of spacetime. If given, an operator is a whole block in that dimension;
        if not, it is an SL(2) block.
    scalar_gap, twist: off the line, the least dimension of the other scalars, and the least
        dimension minus spin of the other operators with spin.
    central_charge: of a torus or an annulus, in place of delta.
    closed_gap: of an annulus, the lowest bulk dimension above the vacuum that the boundaries emit.

    >>> Problem(delta="1/8", gap=1, anchors={"0.3": "1.093265(1)"})
    Problem(delta='0.125', gap='1', anchors=[['0.3', '1.093265+-0.000001']])
    """

    delta: Fraction
    gap: Fraction
    anchors: tuple[Anchor, ...]
    low: str
    prefactor: str
    weight: str | tuple[str, ...]
    source: str
    partners: tuple["Problem", ...]
    radius: Fraction | None
    output: str
    operators: tuple[Operator, ...]
    no_positivity: str
    kind: str
    dim: Fraction | None
    scalar_gap: Fraction | None
    twist: Fraction | None
    central_charge: Fraction | None
    closed_gap: Fraction | None

    def __init__(
        self,
        delta: Number | None = None,
        gap: Number | None = None,
        anchors: Pairs = (),
        low: str = "1",
        prefactor: str | None = None,
        weight: str | Sequence[str] = crossing.IDENTICAL_WEIGHT,
        source: str = "0",
        partner: "Problem | Json | Sequence[Problem | Json] | None" = None,
        radius: Number | None = None,
        output: str = "linear",
        operators: Pairs = (),
        no_positivity: str = "",
        kind: str = "four-point",
        dim: Number | None = None,
        scalar_gap: Number | None = None,
        twist: Number | None = None,
        central_charge: Number | None = None,
        closed_gap: Number | None = None,
    ) -> None:
        def store(name: str, value: object) -> None:
            object.__setattr__(self, name, value)  # the way to fill a frozen dataclass

        store("kind", one_of(kind, "kind", KINDS, any_case=True))
        store("output", one_of(output, "output", OUTPUTS, any_case=True))
        store("no_positivity", str(no_positivity))
        store("radius", _radius(radius))
        store("dim", None if dim is None else within(dim, "dim", 2, MAX_DIMENSION))
        store("scalar_gap", _dimension(scalar_gap, "scalar_gap"))
        store("twist", _dimension(twist, "twist"))
        store("closed_gap", _dimension(closed_gap, "closed_gap"))
        store("central_charge", _dimension(central_charge, "central_charge"))
        store("delta", self._read_delta(delta))
        store("gap", self._read_gap(gap))
        store("anchors", tuple(self._read_anchor(*pair) for pair in _pairs(anchors, "anchors")))
        store("operators", self._read_operators(operators))
        store("low", _trimmed(low))
        store("prefactor", self._usual_prefactor() if prefactor is None else prefactor)
        store("weight", tuple(map(str, weight)) if isinstance(weight, list | tuple) else weight)
        store("source", _trimmed(source))
        store("partners", self._read_partners(partner))
        self._check_formulas()
        self._check_kind()
        if self.partners:
            crossing.require_consistent(self)

    @property
    def correlators(self) -> tuple["Problem", ...]:
        """The unknown functions: this one, then its partners."""
        return (self, *self.partners)

    @property
    def is_modular(self) -> bool:
        """Whether G is a partition function, and a point is Im tau."""
        return self.kind in ("torus", "annulus")

    @property
    def is_identical(self) -> bool:
        """Whether the equation is (1.4): identical operators, on the line, with no source."""
        is_alone = not self.partners and self.radius is None and not self.is_modular
        return is_alone and self.weight == crossing.IDENTICAL_WEIGHT and self.source == "0"

    @property
    def variable(self) -> str:
        """What a point is called: 'z', 'alpha/pi' or 'Im tau'."""
        if self.is_modular:
            return "Im tau"
        return "z" if self.radius is None else "alpha/pi"

    @property
    def leading_power(self) -> Fraction:
        """The lowest power of z whose coefficient is unknown. In a formula, this is `gap`."""
        unknown = [each.dimension.value for each in self.operators if each.weight is None]
        return min([self.gap, *unknown])

    def but(self, **changes: Any) -> "Problem":
        """A copy with some arguments changed.

        >>> Problem(delta=1, gap=2).but(gap=3)
        Problem(delta='1', gap='3')
        """
        return Problem(**(self._arguments() | changes))

    def point(self, at: Number, name: str = "z") -> Fraction:
        """An exact point of the domain: z in (0, 1), the angle alpha / pi, or Im tau.

        >>> Problem(delta=1, gap=2).point("0.3")
        Fraction(3, 10)
        """
        if self.is_modular:
            label = "(Im tau)" if name == "z" else f"{name} (Im tau)"
            return within(at, label, "0.01", 100)
        if self.radius is not None:
            return within(at, f"{name} (the angle alpha / pi)", -2, 2)
        z = rational(at, name)
        if not 0 < z < 1:
            raise ValueError(f"{name} = {rounded(z)} is outside (0, 1); use a point inside it")
        return z

    def points(self, at: Any) -> tuple[Array, Array]:
        """z and zbar, as flat arrays, for a point or any array of them.

        Off the line, a point is a complex z with zbar its conjugate, or text such as '0.5+0.35j'
        or '0.2:0.9'. Where a point is an angle or Im tau, both arrays hold that.

        >>> z, zbar = Problem(delta=1, gap=2).points(["1/2", "0.2:0.9"])
        >>> z.tolist(), zbar.tolist()
        ([0.5, 0.2], [0.5, 0.9])
        """
        given = np.ravel(at if isinstance(at, np.ndarray) else np.array(at, dtype=object))
        if given.dtype.kind in "fc":  # a long array of floats needs no exact arithmetic
            z, zbar = given + 0j, given.conj() + 0j
        else:
            pairs = [read_point(each).floats() for each in given.tolist()]
            z, zbar = np.array(pairs, dtype=complex).reshape(-1, 2).T
        if not np.isfinite(z).all():
            raise ValueError("a point is not a finite number; correct it")
        if np.any(z != zbar) and (self.is_modular or self.radius is not None):
            raise ValueError("a point of a circle, a torus or an annulus is one real number")

        real = np.concatenate([z.real[z.imag == 0], zbar.real[z.imag == 0]])
        if real.size:  # `point` refuses any that is outside the domain
            self.point(float(real.min()))
            self.point(float(real.max()))
        if np.any(z.imag):
            return z, zbar
        return z.real, zbar.real

    def mirror(self, at: Real) -> Real:
        """The image of a point under crossing: z -> 1 - z, half a turn, or tau -> -1 / tau.

        >>> Problem(delta=1, gap=2).mirror(0.25)
        0.75
        """
        if self.is_modular:
            return 1 / at
        if self.radius is not None:
            return (at + 1) % 2
        return 1 - at

    def cross_ratio(self, m: Context, at: Real) -> Real:
        """z at a point of the line or, by (12.1), of a circle. `m` is the arithmetic.

        >>> complex(Problem(delta=1, gap=2, radius="1/4").cross_ratio(np, 0.0))
        (0.75+0j)
        """
        if self.radius is None:
            return at
        return evaluate(m, "1/2 + r * exp(i * pi * at)", {"r": self.radius, "i": 1j, "at": at})

    def value(self, m: Context, formula: str, at: Real) -> Real:
        """A formula at a point, or at an array of them if the arithmetic `m` is NumPy.

        >>> float(Problem(delta=1, gap=2).value(np, "z^gap", 0.5))
        0.25
        """
        values = {"z": self.cross_ratio(m, at), "delta": self.delta, "gap": self.leading_power}
        return evaluate(m, formula, values)

    def describe(self) -> Json:
        """Plain data, from which `Problem(**data)` builds an equal problem.

        >>> Problem(delta="1/4", gap="1/2").describe()["delta"]
        '0.25'
        """
        data = self._arguments()
        for name, value in data.items():
            if isinstance(value, Fraction):
                data[name] = spell(value)
        data["prefactor"] = self.prefactor
        data["anchors"] = [[spell(at), str(G)] for at, G in self.anchors]
        data["operators"] = [_describe_operator(each) for each in self.operators]
        if not isinstance(self.weight, str):
            data["weight"] = list(self.weight)
        partners = [each.describe() for each in self.partners]
        if len(partners) == 1:
            data["partner"] = partners[0]
        else:
            data["partner"] = partners or None
        return data

    def __repr__(self) -> str:
        """The call that makes this problem, without the arguments that keep their defaults."""
        defaults = {name: each.default for name, each in signature(Problem).parameters.items()}
        defaults["prefactor"] = self._usual_prefactor()
        shown = []
        for name, value in self.describe().items():
            if name == "partner" and value:
                shown.append(f"partner={list(self.partners)}")
            elif value and value != defaults[name]:
                shown.append(f"{name}={value!r}")
        return f"Problem({', '.join(shown)})"

    # The rest reads the arguments, and refuses those that make no sense.

    def _arguments(self) -> dict[str, Any]:
        """The arguments that make this problem. What follows from others is left as None."""
        arguments = {field.name: getattr(self, field.name) for field in fields(self)}
        arguments["partner"] = arguments.pop("partners")
        if self.prefactor == self._usual_prefactor():
            arguments["prefactor"] = None
        if self.is_modular:
            arguments["delta"] = None
        return arguments

    def _usual_prefactor(self) -> str:
        return NEGATIVE_GAP_PREFACTOR if self.leading_power < 0 else PREFACTOR

    def _read_delta(self, delta: Number | None) -> Fraction:
        if not self.is_modular:
            if delta is None:
                raise ValueError("the problem has no delta; give the external dimension")
            return within(delta, "delta", -MAX_DIMENSION, MAX_DIMENSION)
        if self.central_charge is None or delta is not None:
            raise ValueError(f"kind {self.kind} needs the central charge, and no delta; give that")
        return self.central_charge / (8 if self.kind == "torus" else 16)  # see modular.py

    def _read_gap(self, gap: Number | None) -> Fraction:
        """The lightest operator is a scalar, or else has spin 2."""
        lightest = None
        if self.scalar_gap is not None and self.twist is not None:
            lightest = min(self.scalar_gap, self.twist + 2)
        exact_gap = lightest if gap is None else _dimension(gap, "gap")
        if exact_gap is None:
            raise ValueError("the problem has no gap; give the leading power of G - L at small z")
        return exact_gap

    def _read_anchor(self, at: Number, G: Number | Measured) -> Anchor:
        anchor = Anchor(self.point(at, "anchor"), measured(G, "anchor value", round_integers=True))
        within(anchor.G.value, "anchor value", "-1e150", "1e150")
        return anchor

    def _read_operators(self, operators: Pairs) -> tuple[Operator, ...]:
        read = tuple(_operator(entry) for entry in _pairs(operators, "operators"))
        if self.dim is None and any(each.spin for each in read):
            raise ValueError("an operator has spin, which SL(2) blocks lack; give dim too")
        return read

    def _read_partners(self, partner: object) -> tuple["Problem", ...]:
        if partner is None:
            return ()
        listed = list(partner) if isinstance(partner, list | tuple) else [partner]
        integer(1 + len(listed), "the number of correlators", 1, MAX_CORRELATORS)
        return tuple(self._read_partner(each) for each in listed)

    def _read_partner(self, partner: object) -> "Problem":
        """A partner lives where this correlator does, and has its delta unless it says another."""
        shared = {"radius": self.radius, "output": self.output, "kind": self.kind, "dim": self.dim}
        if isinstance(partner, Mapping):
            unknown = partner.keys() - signature(Problem).parameters.keys()
            if unknown:
                raise ValueError(f"a partner has the unknown name {min(unknown)!r:.40}; remove it")
            partner = Problem(**{"delta": self.delta, **shared, **partner})
        if not isinstance(partner, Problem):
            raise ValueError(f"partner = {partner!r:.40} is not a problem; give its delta and gap")
        if partner.partners:
            raise ValueError("a partner has a partner; list them all as partners of the first")
        for name, value in shared.items():
            default = signature(Problem).parameters[name].default
            if getattr(partner, name) not in (value, default):
                raise ValueError(f"a partner has another {name} than the first; make them equal")
        return partner.but(**shared)

    def _check_formulas(self) -> None:
        """Try each formula at one point, so that a bad one is refused at once."""
        weights = [self.weight] if not isinstance(self.weight, tuple) else self.weight
        m = mp(15)
        for formula in (self.low, self.prefactor, self.source, *weights):
            if not isinstance(formula, str):
                raise ValueError("low, prefactor, weight and source are text, such as '1 + 2*z^2'")
            try:
                is_finite = m.isfinite(self.value(m, formula, m.mpf("0.37")))
            except ZeroDivisionError:
                is_finite = False
            if not is_finite:
                raise ValueError(f"{formula!r:.80} is not finite at 0.37; correct it")

    def _check_kind(self) -> None:
        """Refuse an argument that this kind of problem would ignore."""
        given = {
            "central_charge": self.central_charge is not None,
            "closed_gap": self.closed_gap is not None,
            "dim": self.dim is not None,
            "scalar_gap": self.scalar_gap is not None,
            "twist": self.twist is not None,
            "operators": bool(self.operators),
            "radius": self.radius is not None,
            "partner": bool(self.partners),
            "low": self.low != "1",
            "prefactor": self.prefactor != self._usual_prefactor(),
            "weight": self.weight != crossing.IDENTICAL_WEIGHT,
            "source": self.source != "0",
        }
        equation = {"radius", "partner", "low", "prefactor", "weight", "source"}
        allowed = {
            "four-point": equation | {"operators", "dim", "scalar_gap", "twist"},
            "thermal": equation | {"operators"},
            "torus": {"central_charge"},
            "annulus": {"central_charge", "closed_gap"},
        }
        for name, is_given in given.items():
            if is_given and name not in allowed[self.kind]:
                raise ValueError(f"kind {self.kind} takes no {name}; leave that out")
        if self.kind == "annulus" and self.closed_gap is None:
            raise ValueError("an annulus needs the gap of its closed channel too; give closed_gap")


def _trimmed(formula: str) -> str:
    """Without blanks around it, so that ' 1' is known for '1'. What is no text is refused later."""
    return formula.strip() if isinstance(formula, str) else formula


def _dimension(value: Number | None, name: str) -> Fraction | None:
    if value is None:
        return None
    return within(value, name, -3 * MAX_DIMENSION, 3 * MAX_DIMENSION)


def _radius(value: Number | None) -> Fraction | None:
    if value is None:
        return None
    radius = rational(value, "radius")
    if not 0 < radius < Fraction(1, 2):
        raise ValueError(f"radius = {value} is outside (0, 1/2); the paper uses 0.35")
    return radius


def _pairs(pairs: Pairs, name: str) -> list[Any]:
    """The entries of a mapping, or of a list of pairs."""
    if isinstance(pairs, Mapping):
        listed = list(pairs.items())
    else:
        listed = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    for pair in listed:
        is_pair = isinstance(pair, list | tuple) and len(pair) == 2
        if not (is_pair or isinstance(pair, Operator)):
            raise ValueError(f'{name} of a problem come in pairs; write them as {{"0.3": "2.2"}}')
    if len(listed) > MAX_PAIRS:
        raise ValueError(f"there are {len(listed)} {name}; the limit is {MAX_PAIRS}")
    return listed


def _operator(entry: Operator | tuple[Any, Any]) -> Operator:
    """An operator from a pair (label, weight). The label is X, 'X,SPIN' or (X, SPIN)."""
    if isinstance(entry, Operator):
        return entry
    label, weight = entry
    parts = label.split(",") if isinstance(label, str) else label
    if not isinstance(parts, list | tuple):
        parts = [parts]
    if len(parts) not in (1, 2):
        raise ValueError(f"operator {label!r:.40} is neither X nor X,SPIN; correct it")
    dimension = measured(parts[0], "operator dimension")
    _dimension(dimension.value, "operator dimension")
    spin = integer(parts[1], "spin", 0, MAX_SPIN) if len(parts) == 2 else 0
    if weight is None:
        return Operator(dimension, None, spin)
    known = measured(weight, "operator weight")
    within(known.value, "operator weight", "-1e150", "1e150")
    return Operator(dimension, known, spin)


def _describe_operator(operator: Operator) -> list[str | None]:
    label = str(operator.dimension).removesuffix("/1")
    if operator.spin:
        label += f",{operator.spin}"
    weight = None if operator.weight is None else str(operator.weight).removesuffix("/1")
    return [label, weight]
