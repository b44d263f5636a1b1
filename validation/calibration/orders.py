"""Exact functions with logarithms or a source, posed as in sections 6 and 10 of the paper."""

from fractions import Fraction
from itertools import count
from typing import NamedTuple

from refcft._base.inputs import spell
from refcft._base.precision import Context, Real, mp
from refcft.crossing import IDENTICAL_WEIGHT
from refcft.problem import Problem
from validation.calibration.correlators import Correlator, Formula, power


class Posed(NamedTuple):
    """A problem with no anchor yet, and its solution."""

    name: str
    problem: Problem
    G: Formula


def contact(delta: Fraction, regge: Fraction = Fraction(0)) -> Posed:
    """The phi^4 contact diagram, z^(2 delta) Dbar, for any dimension.

    Its Mellin integral has double poles. So Dbar is minus the derivative by s, at s = 0, of

        sum_n z^(2 (n + s)) Gamma(h)^4 / (Gamma(1 + n + s)^2 Gamma(2h)) 2F1(h, h; 2h; 1 - v),

    where h = delta + n + s and v = (1 - z)^2. Dbar is the same at z and 1 - z.

    regge: multiplies it by 1 + regge z (1 - z), which keeps crossing but grows faster at infinity,
        as a vertex with derivatives does.
    """

    def term(m: Context, z: Real, n: Real) -> Real:
        h = m.convert(delta) + n
        weight = m.gamma(h) ** 4 / (m.gamma(1 + n) ** 2 * m.gamma(2 * h))
        return z ** (2 * n) * weight * m.hyp2f1(h, h, 2 * h, z * (2 - z))

    def G(m: Context, z: Real, zbar: Real) -> Real:
        near, total = min(z, 1 - z), m.zero
        for n in count():
            addition = -m.diff(lambda s: term(m, near, s), n)
            total += addition
            if abs(addition) < m.eps * abs(total):
                return z ** m.convert(2 * delta) * total * (1 + m.convert(regge) * z * (1 - z))

    m = mp(20)
    d = m.convert(delta)
    scale = m.gamma(d) ** 4 / m.gamma(2 * d)
    constant = 2 * m.digamma(1) - 4 * m.digamma(d) + 2 * m.digamma(2 * d)
    low = f"{scale} * z^(2*delta) * ({constant} - 2*log(z))"
    problem = Problem(delta, 2 * delta + 1, low=low, prefactor="z^gap * (log(z) + log(1 - z))")
    return Posed(f"contact({float(delta)}, {float(regge)})", problem, G)


def shifted_product(a: Fraction, b: Fraction, order: int) -> Posed:
    """The derivative of this order, by s, of the product of free bosons at a + s and b - s."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        def boson(delta: Real) -> Real:
            return 1 + z ** (2 * delta) + (z / (1 - z)) ** (2 * delta)

        return m.diff(lambda s: boson(m.convert(a) + s) * boson(m.convert(b) - s), 0, order)

    problem = Problem(
        a + b,
        min(2 * a + 1, 2 * b),
        low=f"2 * z^{spell(2 * a)} * (2 * log(z))^{order}",
        prefactor=f"z^gap * (1 - z)^(-{spell(2 * b)}) * (log(z)^{order} + log(1 - z)^{order})",
    )
    return Posed(f"order {order} of boson({float(a)}) * boson({float(b)})", problem, G)


def with_source(known: Correlator, above_gap: Fraction) -> Posed:
    """A correlator less a power of z / (1 - z), which is no solution, and so leaves a source."""
    ratio = f"(z / (1 - z))^{spell(known.gap + above_gap)}"

    def G(m: Context, z: Real, zbar: Real) -> Real:
        return known.G(m, z, zbar) - (z / (1 - z)) ** m.convert(known.gap + above_gap)

    growth = max(2 * known.delta, known.gap + above_gap)
    problem = Problem(
        known.delta,
        known.gap,
        source=f"{IDENTICAL_WEIGHT} / {ratio} - {ratio}",
        prefactor=f"z^gap * (1 - z)^(-{spell(growth)})",
    )
    return Posed(f"{known.name} with a source", problem, G)


def with_cancelling_source(delta: Fraction, extra: Fraction) -> Posed:
    """The free boson, crossed with too steep a weight. The source cancels that, as in (10.8)."""
    s = spell(2 * delta)
    boson = f"(1 + z^{s} + (z / (1 - z))^{s})"
    problem = Problem(
        delta + extra,
        2 * delta,
        source=f"{boson} * (1 - (z / (1 - z))^{spell(2 * extra)})",
        prefactor=f"z^gap * (1 - z)^(-{s})",
    )
    return Posed(f"boson({float(delta)}) with a cancelling source", problem, power(1, delta).G)
