"""Every case: its formula, and what a reconstruction is allowed to know.

Where arXiv:2604.18686 gives no training setting, a case takes those of the nearest public script:
the contact diagram's if its prefactor has logarithms, the 3d Ising one's for that model, and
otherwise the free boson's. The rule never looks at the answer.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from refcft._base.inputs import spell, within
from refcft._base.precision import Real
from refcft.crossing import o_n_crossing
from refcft.oracles import free, ising3d, minimal, partition, perturbative, thermal
from refcft.oracles.digits import NO_CANCELLATION, Cancellation

Setup = dict[str, Any]  # arguments of Problem, by name

NOT_IN_PAPER = "not in the paper"


@dataclass(frozen=True)
class Entry:
    """A row of the catalogue.

    summary: what the correlator is, in a few words.
    equation: where the paper gives it, or NOT_IN_PAPER.
    formula: G as a function (m, z, *parameters), or None if none is known.
    setup: the arguments of its Problem, or a function of the parameters that gives them. In a
        system of several correlators, `weight` may be {name of a case: formula}.
    parameters: their names, and their values by default.
    off_line: whether `formula` and `error` take `zbar` too.
    cancels: how much the terms of `formula` cancel toward the ends and the line.
    anchor_at: the point of the usual anchor.
    anchor: a formula or a value for that anchor, if `formula` is not its source.
    recipe: the training settings that differ from the defaults.
    error: a formula that estimates the error of `formula`, if that is an approximation.
    partners: the other cases that its crossing equation involves. They share its parameters.
    """

    summary: str
    equation: str
    formula: Callable[..., Real] | None
    setup: Callable[..., Setup] | Setup
    parameters: dict[str, str] = field(default_factory=dict)
    _: KW_ONLY
    off_line: bool = False
    cancels: Cancellation = NO_CANCELLATION
    anchor_at: str = "0.3"
    anchor: Callable[..., Real] | str | None = None
    recipe: dict[str, Any] = field(default_factory=dict)
    error: Callable[..., Real] | None = None
    partners: list[str] = field(default_factory=list)

    def arguments(self, *parameters: Fraction) -> Setup:
        """The arguments of its Problem, at these values of the parameters."""
        return self.setup(*parameters) if callable(self.setup) else self.setup


LOG_SCRIPT = dict(n_points=600, learning_rate=1e-3, min_learning_rate=1e-6, anchor_weight=200)
ISING3D_SCRIPT = dict(n_points=600, z_max=0.6)
MINIMAL_CUT = dict(loss_cut=1e-5)  # section 7.2.1

BOTH_ENDS = Cancellation(at_zero=2, at_one=2)

ONE_ORDER = "a single order of an expansion is not a positive sum of blocks"
MIXED = "its operators are not identical"
NOT_UNITARY = "the theory is not unitary"


def _identical(delta: Fraction, gap: Fraction, unitary: bool) -> Setup:
    return dict(delta=delta, gap=gap, no_positivity="" if unitary else NOT_UNITARY)


def _boson(delta: Fraction) -> Setup:
    return _identical(delta, gap=2 * delta, unitary=delta > 0)


def _fermion(delta: Fraction) -> Setup:
    return _identical(delta, gap=2 * delta + 1, unitary=delta > 0)


def _minimal(m: Fraction) -> Setup:
    t = m / (m + 1) if m != -1 else Fraction(0)
    blocks_coincide = (2 * t).denominator == 1
    weight_has_pole = (3 * t).denominator == 1 and 3 * t <= 1
    if blocks_coincide or weight_has_pole:
        raise ValueError(f"m = {spell(m)} is a singular point of (7.3)-(7.4); use a nearby value")
    gap = min(4 * t - 2, Fraction(2))  # phi_{1,3}, unless the stress tensor is lighter
    return _identical((3 * t - 2) / 2, gap, unitary=m.denominator == 1 and m >= 3)


def _thermal_free(delta: Fraction) -> Setup:
    if delta <= 0 or 2 * delta == 1:
        raise ValueError(f"delta = {spell(delta)}: (11.12) needs delta > 0 and has a pole at 1/2")
    return dict(delta=delta, gap=2 * delta, kind="thermal")


def _order(low: str, prefactor: str, delta: int = 1, gap: int = 3) -> Setup:
    """One order of an expansion. Its logarithms go into L(z) and the prefactor."""
    return dict(delta=delta, gap=gap, low=low, prefactor=prefactor, no_positivity=ONE_ORDER)


def _ising3d(name: str) -> Entry:
    return Entry(
        f"3d Ising <{4 * name}>, from the OPE table",
        "(8.8)" if name == "s" else "(8.9)",
        partial(ising3d.four_point, field=name),
        dict(delta=ising3d.DELTA[name], gap=ising3d.DELTA["e"]),
        off_line=True,
        recipe=ISING3D_SCRIPT,
        error=partial(ising3d.four_point_error, field=name),
    )


def _thermal_ising3d(name: str) -> Entry:
    return Entry(
        f"thermal 3d Ising <{2 * name}>, the comparison function",
        "(11.19)" if name == "s" else "(11.20)",
        partial(ising3d.thermal, field=name),
        dict(delta=ising3d.DELTA[name], gap=ising3d.DELTA["e"], kind="thermal"),
        anchor_at="0.05",
        anchor=partial(ising3d.thermal_one_operator, field=name),
        recipe=dict(ISING3D_SCRIPT, loss_cut=1e-2),  # the paper keeps losses of several 1e-4
        error=partial(ising3d.thermal_error, field=name),
    )


_BUBBLE_LOW = "27/250 * z^2 * (30*log(z)^2 - (80 + 200*zeta3)*log(z) + 95 + 2*pi^4 + 80*zeta3)"
_SECOND_ORDER_LOW = "(9*log(z)^2 - 2*log(z) - 34) / 81"

CATALOG = {
    "gff-boson": Entry(
        "generalised free boson", "(5.2)", free.boson, _boson, {"delta": "1/4"}, off_line=True
    ),
    "gff-fermion": Entry(
        "generalised free fermion",
        "(5.2)",
        free.fermion,
        _fermion,
        {"delta": "1.618"},
    ),
    "ads2-contact": Entry(
        "AdS2 contact diagram",
        "(6.1)",
        perturbative.contact,
        _order("2 * z^2 * (log(z) - 1)", "z^3 * (log(z) + log(1 - z))"),
        anchor_at="0.4",
        recipe=LOG_SCRIPT,
    ),
    "ads2-bubble": Entry(
        "AdS2 bubble, with a prefactor that matches (6.8)",
        "(6.5)",
        perturbative.bubble,
        _order(_BUBBLE_LOW, "z^3 * log(z)^2 + z^2 * log(1 - z)^2"),
        cancels=BOTH_ENDS,
        recipe=LOG_SCRIPT,
    ),
    "ads2-bubble-printed": Entry(
        "AdS2 bubble, with the printed prefactor (6.10)",
        "(6.5)",
        perturbative.bubble,
        _order(_BUBBLE_LOW, "z^3 * log(z) - z^2 * log(1 - z)^2"),
        cancels=BOTH_ENDS,
        recipe=LOG_SCRIPT,
    ),
    "minimal": Entry(
        "phi_{1,2} of the minimal model M(m, m+1)",
        "(7.2)",
        minimal.unitary_series,
        _minimal,
        {"m": "3"},
        off_line=True,
        recipe=MINIMAL_CUT,
    ),
    "tricritical-spin": Entry(
        "spin field of M(4,5)",
        "7.2.3",
        minimal.tricritical_spin,
        dict(delta="3/40", gap="1/5"),
        off_line=True,
    ),
    "lee-yang": Entry(
        "Lee-Yang model M(2,5)",
        "(7.5)",
        minimal.lee_yang,
        dict(
            delta="-2/5",
            gap="-2/5",
            low="(1 - z)^(4/5)",
            prefactor="((1 - z) / z)^(2/5)",
            no_positivity=NOT_UNITARY,
        ),
        off_line=True,
        anchor_at="0.7",
    ),
    "ising2d-ssss": Entry(
        "2d Ising <ssss>",
        "(8.5)",
        minimal.ising_ssss,
        dict(delta="1/8", gap=1),
        off_line=True,
        recipe=MINIMAL_CUT,
    ),
    "ising2d-eeee": Entry(
        "2d Ising <eeee>", "(8.5)", minimal.ising_eeee, dict(delta=1, gap=2), off_line=True
    ),
    "ising2d-sees": Entry(
        "2d Ising <sees>, trained with <ssee> as in (8.2)",
        "(8.6)",
        minimal.ising_sees,
        dict(delta=1, gap="1/8", low="0", weight="z^(9/8) / (1 - z)^2", no_positivity=MIXED),
        off_line=True,
        partners=["ising2d-ssee"],
    ),
    "ising2d-ssee": Entry(
        "2d Ising <ssee>, trained with <sees>",
        "(8.6)",
        minimal.ising_ssee,
        dict(delta="1/2", gap=2, weight="z^2 / (1 - z)^(9/8)", no_positivity=MIXED),
        off_line=True,
        partners=["ising2d-sees"],
    ),
    "ising3d-ssss": _ising3d("s"),
    "ising3d-eeee": _ising3d("e"),
    "wilson-fisher-1": Entry(
        "Wilson-Fisher, order epsilon",
        "(9.3)",
        perturbative.wilson_fisher_1,
        _order("2/3 * z^2 * (log(z) - 1)", "z^3 * (log(z) + log(1 - z))"),
        off_line=True,
        recipe=LOG_SCRIPT,
    ),
    "wilson-fisher-2": Entry(
        "Wilson-Fisher, order epsilon^2",
        "(9.3)",
        perturbative.wilson_fisher_2,
        _order(f"z^2 * {_SECOND_ORDER_LOW}", "z^3 * log(z)^2 + log(1 - z)^2"),
        recipe=LOG_SCRIPT,
    ),
    "wilson-fisher-2-over-z2": Entry(
        "the same over z^2",
        "(9.9)",
        perturbative.wilson_fisher_2_over_z2,
        _order(
            f"{_SECOND_ORDER_LOW} + z * (9*log(z)^2 - 20*log(z)) / 81",
            "z * (1 + log(1 - z)^2)",
            delta=0,
            gap=1,
        ),
        recipe=LOG_SCRIPT,
    ),
    "n4-sym": Entry(
        "N = 4 super-Yang-Mills, order 1/c",
        "(10.7)",
        perturbative.n4_sym,
        # (10.8) over (1 - z)^4, so that G stands alone on the left as in (1.4)
        dict(_order("1", "z / (1 - z)^2", delta=2, gap=1), source="(1 - 2*z) / (1 - z)^4"),
        off_line=True,
        cancels=Cancellation(at_one=4, at_line=7),
    ),
    "thermal-gff": Entry(
        "thermal free field",
        "(11.12)",
        thermal.free_field,
        _thermal_free,
        {"delta": "1.618"},
        off_line=True,
    ),
    "thermal-2d": Entry(
        "thermal 2d primary",
        "(11.14)",
        thermal.cylinder,
        lambda delta: dict(delta=delta, gap=2, kind="thermal"),
        {"delta": "1.618"},
        off_line=True,
    ),
    "thermal-ising3d-ss": _thermal_ising3d("s"),
    "thermal-ising3d-ee": _thermal_ising3d("e"),
}

# Circles (section 12) are anchored at alpha = pi, where they meet the line at z = 1/2 - radius.

CIRCLE_RECIPE = dict(activation="tanh")


def on_circle(setup: Setup, radius: Fraction | str) -> Setup:
    """The line's problem moved to a circle, where f stands for log(H / prefactor).

    The paper names no prefactor there. We keep (2.3), since nothing else carries the gap.
    """
    return dict(setup, radius=radius, output="log")


def _circle(line: str, formula: Callable[..., Real], equation: str, **parameters: str) -> Entry:
    """The case `line`, which has one parameter, on a circle."""
    entry = CATALOG[line]
    return Entry(
        f"{entry.summary}, on a circle",
        equation,
        lambda m, z, parameter, radius: formula(m, z, parameter),
        lambda parameter, radius: on_circle(entry.arguments(parameter), radius),
        dict(parameters, radius="0.35"),
        anchor_at="1",
        recipe=CIRCLE_RECIPE,
    )


def _thermal_circle(name: str, anchor: str) -> Entry:
    entry = _thermal_ising3d(name)
    return replace(
        entry,
        summary=f"thermal 3d Ising <{2 * name}> on the circle of radius 0.35; no formula",
        equation="(12.7)",
        formula=None,
        error=None,
        setup=on_circle(entry.arguments(), "0.35"),
        anchor_at="1",
        anchor=anchor,
        recipe=CIRCLE_RECIPE,
    )


CATALOG |= {
    "circle-gff-boson": _circle("gff-boson", free.boson, "(12.5)", delta="1.618"),
    "circle-minimal": _circle("minimal", minimal.unitary_series, "(7.2)", m="4"),
    "circle-thermal-gff": _circle("thermal-gff", thermal.free_field, "(12.6)", delta="1.618"),
    "circle-thermal-ising3d-ss": _thermal_circle("s", "1.06003(8)"),
    "circle-thermal-ising3d-ee": _thermal_circle("e", "1.09530(177)"),
}

# The rest is not in the paper. It names the torus, the annulus and the Wilson line as its sequels.

CHANNELS = {"S": "singlet", "T": "symmetric", "A": "antisymmetric"}


def _vector_data(n: Fraction, delta: Fraction) -> tuple[Fraction, Fraction, dict[str, Fraction]]:
    return n, delta, {"S": 2 * delta, "T": 2 * delta, "A": 2 * delta + 1}


def _vertex_data(delta: Fraction) -> tuple[Fraction, Fraction, dict[str, Fraction]]:
    """The gaps are those of the stress tensor, of the operator of charge 2, and of the current."""
    return Fraction(2), delta, {"S": Fraction(2), "T": 4 * delta, "A": Fraction(1)}


def _o_n_system(
    stem: str,
    summary: str,
    formula: Callable[..., Real],
    data: Callable[..., tuple[Fraction, Fraction, dict[str, Fraction]]],
    **parameters: str,
) -> dict[str, Entry]:
    """A case for each channel of an O(n) vector. `data` gives n, delta and each channel's gap."""
    names = {channel: f"{stem}-{channel.lower()}" for channel in CHANNELS}

    def setup(channel: str, *values: Fraction) -> Setup:
        n, delta, gaps = data(*values)
        rows = dict(zip(CHANNELS, o_n_crossing(n), strict=True))
        return dict(
            _identical(delta, gaps[channel], unitary=delta > 0 and n >= 1 and n.denominator == 1),
            low="1" if channel == "S" else "0",
            weight=dict(zip(names.values(), rows[channel], strict=True)),
        )

    return {
        name: Entry(
            f"{summary}, {CHANNELS[channel]} channel",
            NOT_IN_PAPER,
            partial(formula, channel=channel),
            partial(setup, channel),
            parameters,
            off_line=True,
            partners=[other for other in names.values() if other != name],
        )
        for channel, name in names.items()
    }


def _boson_torus(r2: Fraction) -> Setup:
    within(r2, "r2", "0.01", 400)
    return dict(kind="torus", central_charge=1, gap=min(1 / r2, r2 / 4))


CATALOG |= {
    **_o_n_system("on-vector", "free O(n) vector", free.vector, _vector_data, n="3", delta="1/2"),
    **_o_n_system("o2-vertex", "O(2) vertex operator", free.vertex, _vertex_data, delta="1/8"),
    "torus-ising": Entry(
        "2d Ising model on the torus",
        NOT_IN_PAPER,
        partition.ising_torus,
        dict(kind="torus", central_charge="1/2", gap="1/8"),
        anchor_at="1.2",
    ),
    "torus-boson": Entry(
        "compact boson of squared radius r2 on the torus",
        NOT_IN_PAPER,
        partition.boson_torus,
        _boson_torus,
        {"r2": "3"},
        anchor_at="1.2",
    ),
    "annulus-ising": Entry(
        "2d Ising model on the annulus, with equal fixed boundaries",
        NOT_IN_PAPER,
        partition.ising_annulus,
        dict(kind="annulus", central_charge="1/2", gap=2, closed_gap="1/8"),
        anchor_at="1.2",
    ),
    "wilson-line-1": Entry(
        "half-BPS Wilson line, order 1/sqrt(lambda)",
        NOT_IN_PAPER,
        perturbative.wilson_line_1,
        _order("-z^2 * (2*log(z) + 23/6)", "z^3 * (log(z) + log(1 - z))"),
        cancels=BOTH_ENDS,
        recipe=LOG_SCRIPT,
    ),
    "wilson-line-2": Entry(
        "half-BPS Wilson line, order 1/lambda",
        NOT_IN_PAPER,
        perturbative.wilson_line_2,
        _order("z^2 * (5*log(z)^2 + 145/12 * log(z) + 5/6)", "z^3 * log(z)^2 + z^2 * log(1 - z)^2"),
        cancels=BOTH_ENDS,
        recipe=LOG_SCRIPT,
    ),
}
