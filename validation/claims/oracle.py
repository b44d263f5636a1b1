"""The exact formulas and blocks, and the paper's misprints in them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from refcft import crossing
from refcft._base.files import DATA, Json, read_json
from refcft._base.points import read_point
from refcft._base.precision import Real, mp
from refcft.golden.correlators import bubble_misprint
from refcft.oracles import free, ising3d, minimal, perturbative, thermal
from refcft.oracles.blocks import sl2_block
from refcft.oracles.cases import Case, block, case
from refcft.oracles.catalog import CATALOG, NOT_IN_PAPER
from validation.claims import MISPRINT, NUMBER, Claim

REFERENCE = read_json(DATA / "reference" / "cft_values.json")

m = mp(60)
ROUNDING = 1e-50, "ten of the 60 working digits may cancel"
LAST_DIGIT = "half of the last digit that is printed"


def claims() -> Iterator[Claim]:
    """The rows of this group."""
    yield from formulas()
    yield from errata()
    yield _cases_beyond_the_paper()
    yield _blocks()


def crossing_residual(chosen: Case, at: Fraction, digits: int = 40) -> Real:
    """By how much a case misses its own crossing equation at a point, relative to its terms."""
    problem = chosen.problem
    if problem.is_modular:
        weights, source = [1], 0
    else:
        matrix, sources = crossing.equation(m, problem, m.convert(at))
        weights, source = matrix[0], sources[0]
    terms = [-m.mpf(chosen.G(at, digits)), source]
    for weight, each in zip(weights, [chosen, *chosen.partners], strict=True):
        terms.append(weight * m.mpf(each.G(problem.mirror(at), digits)))
    return abs(m.fsum(terms)) / m.fsum(terms, absolute=True)


def reference_distance(row: Json) -> Real:
    """The largest relative distance from a row of the second implementation's 30-digit values."""
    chosen = case(row["case"], **row["parameters"])

    def ours(at: str) -> Real:
        if chosen.name.startswith("ising3d"):  # the reference has the direct sum at every z
            return ising3d.block_sum(mp(35), mp(35).mpf(at), field=chosen.name[-1])
        return chosen.G(at, 35)

    pairs = [(ours(at), G) for at, G in row["G"].items()]
    if "H" in row:
        pairs.append((chosen.H(row["anchor_at"], 35), row["H"]))
    return max(abs(m.mpf(x) / m.mpf(theirs) - 1) for x, theirs in pairs)


def formulas() -> Iterator[Claim]:
    """The paper's formulas, against crossing and against a second implementation."""
    # The 3d Ising sums are left out: they are extended by crossing, so they cannot fail it.
    names = [
        name
        for name, entry in CATALOG.items()
        if entry.formula and entry.equation != NOT_IN_PAPER and not name.startswith("ising3d")
    ]
    statement = "Each closed formula, with (6.7) corrected, obeys crossing or KMS at the point 0.3"
    yield replace(
        _obey_crossing("I 1", statement, names),
        headline="The paper's closed formulas obey crossing, once (6.7) is corrected",
    )

    rows = REFERENCE["line"] + REFERENCE["circle"]
    worst = max(map(reference_distance, rows))
    yield Claim(
        "ours",
        "The formulas agree with the stored values of a second, model-written implementation",
        f"{sum(len(row['G']) for row in rows)} values of {len(rows)} correlators",
        f"to {float(worst):.0e}",
        "1e-29, the last stored digit",
        worst < 1e-29,
        code="refcft/oracles/catalog.py",
        test="test_independent_values",
    )


def _cases_beyond_the_paper() -> Claim:
    names = [
        name
        for name, entry in CATALOG.items()
        if entry.equation == NOT_IN_PAPER and case(name).unanchored.kind != "annulus"
    ]
    statement = "The O(n) systems, the tori and the Wilson line obey crossing at the point 0.3"
    return _obey_crossing("ours", statement, names)


def _obey_crossing(section: str, statement: str, names: list[str]) -> Claim:
    worst = max(crossing_residual(case(name), Fraction(3, 10)) for name in names)
    return Claim(
        section,
        statement,
        "exactly",
        f"{len(names)} cases, to {float(worst):.0e} at 40 digits",
        "1e-38, the rounding of the text",
        worst < 1e-38,
        code="refcft/oracles/catalog.py",
        test="test_crossing",
    )


def _blocks() -> Claim:
    dimension, spin = Fraction(73, 10), 4
    high, low = m.convert((dimension + spin) / 2), m.convert((dimension - spin) / 2)
    distances = []
    for at in ("1/2+0.35j", "0.2:0.8"):
        z, zbar = read_point(at).cross_ratios(m)

        def product(h: Real, hbar: Real, z: Real = z, zbar: Real = zbar) -> Real:
            return sl2_block(m, z, h) * sl2_block(m, zbar, hbar)

        in_2d = (product(high, low) + product(low, high)) / 2
        in_4d = z * zbar / (z - zbar) * (product(high, low - 1) - product(low - 1, high))
        for dim, expected in (2, in_2d), (4, in_4d / (spin + 1)):
            distances.append(abs(m.mpf(block(at, dimension, spin, dim, 40)) / expected - 1))
    return Claim(
        "ours",
        "The radial series gives the closed forms of a spin-4 block in d = 2 and 4, off the line",
        "exactly",
        f"to {float(max(distances)):.0e} at 40 digits, at a complex and at a real point",
        "1e-38, the rounding of the text",
        max(distances) < 1e-38,
        code="refcft/oracles/radial.py",
        test="test_four_dimensions",
    )


def errata() -> Iterator[Claim]:
    """Each row puts the printed form and the corrected one to the same test."""
    yield _fermion_gap()
    yield _bubble_bracket()
    yield _bubble_prefactor()
    yield _mixed_system()
    yield _epsilon_expansion()
    yield _kms_distance()
    yield from _thermal_ising()

    n4_sym = 4 - (576 - 512 * m.ln2) / 35 / 16  # from Dbar(1/2) in closed form
    yield _quoted_value("10.2", "n4-sym", "3.606", n4_sym, "perturbative")
    on_circle = 2 + m.mpf("0.3725") ** m.mpf("1.618")  # there |z|^2 = |1 - z|^2 = 0.3725
    yield _quoted_value("12.3", "circle-gff-boson", "2.203", on_circle, "free")


def _misprint(
    section: str,
    statement: str,
    *,
    printed: Real,
    corrected: Real,
    tolerance: tuple[float, str],
    finding: str,
    module: str,
) -> Claim:
    """`printed` and `corrected` are the relative errors of the two forms."""
    limit, reason = tolerance
    printed, corrected = float(abs(printed)), float(abs(corrected))
    return Claim(
        f"I {section}",
        statement,
        "exact",
        f"off by {printed:.2g} as printed, and by {corrected:.0e} when corrected",
        f"{limit:.0e}, relative: {reason}",
        holds=printed < limit,
        finding=finding,
        confirmed=corrected < limit,
        fault=MISPRINT,
        code=f"refcft/oracles/{module}.py",
        test="test_each_misprint_fails_and_its_correction_holds",
    )


def _drift(chosen: Case, prefactor: str, decades: int) -> Real:
    """The change of H / prefactor from z = 10^-decades to its square. A finite limit has none."""
    ratios = []
    for z in Fraction(1, 10**decades), Fraction(1, 10 ** (2 * decades)):
        ratios.append(m.mpf(chosen.H(z, 20)) / chosen.unanchored.value(m, prefactor, m.convert(z)))
    return ratios[1] / ratios[0] - 1


def _fermion_gap() -> Claim:
    fermion = case("gff-fermion")
    row = _misprint(
        "5",
        "The fermion's gap is 2 Delta, (5.4): H / z^gap is the same at z = 1e-20 and 1e-40",
        printed=_drift(fermion, "z^(2*delta)", 20),
        corrected=_drift(fermion, "z^(2*delta + 1)", 20),
        tolerance=(1e-15, "well above the next power of z"),
        finding="it is 2 Delta + 1",
        module="free",
    )
    return replace(row, hindsight=True)


def _bubble_bracket() -> Claim:
    def mismatch(G: Callable[[Real], Real]) -> Real:
        z = m.mpf("0.3")
        return (z / (1 - z)) ** 2 * G(1 - z) / G(z) - 1

    return _misprint(
        "6.2",
        "(6.7) obeys crossing at z = 0.3",
        printed=mismatch(lambda z: perturbative.bubble(m, z) + bubble_misprint(m, z)),
        corrected=mismatch(lambda z: perturbative.bubble(m, z)),
        tolerance=ROUNDING,
        finding="the bracket must close before the Li3(1 - z) term",
        module="perturbative",
    )


def _bubble_prefactor() -> Claim:
    printed, corrected = case("ads2-bubble-printed"), case("ads2-bubble")
    row = _misprint(
        "6.2",
        "The prefactor (6.10) matches (6.8): H / prefactor is the same at z = 1e-100 and 1e-200",
        printed=_drift(printed, printed.unanchored.prefactor, 100),
        corrected=_drift(corrected, corrected.unanchored.prefactor, 100),
        tolerance=(5e-2, "the limit is approached only like 1 / log z"),
        finding="z^3 log^2 z + z^2 log^2(1 - z) does",
        module="catalog",
    )
    return replace(row, hindsight=True)


def _mixed_system() -> Claim:
    def asymmetry(second_term: Callable[[Real], Real]) -> Real:
        def G_plus(z: Real) -> Real:
            return minimal.ising_sees(m, z) / z ** (m.mpf(9) / 8) + second_term(z)

        return G_plus(m.mpf("0.3")) / G_plus(m.mpf("0.7")) - 1

    return _misprint(
        "8.1",
        "G_+ of (8.3) is the same at z = 0.3 and 0.7, as (8.4) says",
        printed=asymmetry(lambda z: minimal.ising_ssee(m, 1 - z) / (1 - z) ** 2),
        corrected=asymmetry(lambda z: minimal.ising_ssee(m, z) / z**2),
        tolerance=ROUNDING,
        finding="the second term of (8.3) must be z^(-2 Delta_e) G_ssee(z)",
        module="minimal",
    )


def _epsilon_expansion() -> Claim:
    m = mp(120)  # G - 1 is 1e-50 here
    e, z = m.mpf("1e-12"), m.mpf("1e-25")
    delta = 1 - e / 2 + e**2 / 108
    phi_squared = (2 - 2 * e / 3 - 34 * e**2 / 81) * z ** (2 * delta + e / 3 + 8 * e**2 / 81)
    orders = e * perturbative.wilson_fisher_1(m, z) + e**2 * perturbative.wilson_fisher_2(m, z)
    printed = free.boson(m, z, 1) + orders
    corrected = free.boson(m, z, delta) + z ** (2 * delta - 2) * orders
    row = _misprint(
        "9.1",
        "(9.2) starts with the block of phi^2, at epsilon = 1e-12 and z = 1e-25",
        printed=(printed - 1) / phi_squared - 1,
        corrected=(corrected - 1) / phi_squared - 1,
        tolerance=(1e-24, "epsilon^2, which is above the next power of z"),
        finding="G is the free boson at Delta(epsilon), plus z^(2 Delta - 2) times the two orders",
        module="perturbative",
    )
    return replace(row, hindsight=True)


def _kms_distance() -> Claim:
    def g(time: Real, space: Real) -> Real:
        return thermal.images(m, 2 * m.mpf("1.618"), m.mpc(time, space))

    early, late, r = m.mpf("0.3"), m.mpf("0.7"), m.mpf("0.8")
    return _misprint(
        "11.1",
        "The free field has g(tau, r) = g(1 - tau, r) at tau = 0.3, with r the full distance",
        printed=g(early, m.sqrt(r**2 - early**2)) / g(late, m.sqrt(r**2 - late**2)) - 1,
        corrected=g(early, m.mpf("0.5")) / g(late, m.mpf("0.5")) - 1,
        tolerance=ROUNDING,
        finding="KMS holds the spatial distance fixed; (11.5) itself is right",
        module="thermal",
    )


def _thermal_ising() -> Iterator[Claim]:
    half, quoted = m.mpf("0.5"), m.mpf("28.342")
    spin, energy = m.mpf(ising3d.DELTA["s"]), m.mpf(ising3d.DELTA["e"])
    printed = m.mpf(ising3d.THERMAL["e"].constant)
    for dimension, weight in ising3d.THERMAL["e"].weights.items():
        printed += m.mpf(weight) * thermal.images(m, 2 * spin - m.mpf(dimension), half)
    G = ising3d.thermal(m, half, "e")
    g = 2 ** (2 * energy) * G
    tolerance = float(m.mpf("0.0005") / quoted), LAST_DIGIT
    yield _misprint(
        "11.4.1",
        "(11.20) gives the quoted 28.342",
        printed=printed / quoted - 1,
        corrected=g / quoted - 1,
        tolerance=tolerance,
        finding="its index is 2 Delta_epsilon - Delta; the constant of (11.22) is kappa_epsilon",
        module="ising3d",
    )
    yield _misprint(
        "11.4.3",
        "The quoted 28.342 is a value of G, (11.23)",
        printed=G / quoted - 1,
        corrected=g / quoted - 1,
        tolerance=tolerance,
        finding="it is a value of g = 2^(2 Delta) G",
        module="ising3d",
    )


def _quoted_value(section: str, name: str, quoted: str, by_hand: Real, module: str) -> Claim:
    """`by_hand` is the value from a closed form at that one point."""
    value = m.mpf(case(name).G("1/2", 30))
    row = _misprint(
        section,
        f"The exact value of {name} at the point 1/2 is {quoted}",
        printed=value / m.mpf(quoted) - 1,
        corrected=value / by_hand - 1,
        tolerance=(float(m.mpf("0.0005") / value), LAST_DIGIT),
        finding=f"it is {float(by_hand):.6f}",
        module=module,
    )
    return replace(row, paper=quoted, fault=NUMBER)
