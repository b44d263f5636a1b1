"""The exact formulas, the paper's misprints in them, and the golden vectors."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from refcft._base.files import DATA, read_json
from refcft._base.precision import Real, mp
from refcft.golden.build import build
from refcft.golden.correlators import bubble_misprint
from refcft.golden.grade import grade
from refcft.golden.vector import vectors
from refcft.oracles import free, ising3d, minimal, perturbative, thermal
from refcft.oracles.cases import Case, case
from refcft.oracles.catalog import CATALOG
from validation.claims import Claim

REFERENCE = read_json(DATA / "reference" / "cft_values.json")
m = mp(60)


def claims() -> Iterator[Claim]:
    yield from formulas()
    yield from errata()
    stored, rebuilt = vectors(), build()
    verdict = grade({each.id: each.output for each in rebuilt}, stored)
    same_inputs = [(v.id, v.input) for v in stored] == [(v.id, v.input) for v in rebuilt]
    yield Claim(
        "ours",
        "The golden vectors are what the code computes",
        f"{len(stored)} stored vectors",
        f"{sum(check.passed for check in verdict.checks)} of {len(verdict.checks)} stages agree",
        "each vector's own",
        verdict.passed and same_inputs,
    )


def crossing_residual(chosen: Case, at: Fraction, digits: int = 40) -> Real:
    problem, other = chosen.unanchored, chosen.partner or chosen
    weight, source = (problem.value(m, f, m.convert(at)) for f in (problem.weight, problem.source))
    left, image = m.mpf(chosen.G(at, digits)), weight * m.mpf(other.G(problem.mirror(at), digits))
    return abs(left - image - source) / (abs(left) + abs(image))


def reference_distance(row: dict) -> Real:
    """The largest relative distance from a row of independent 30-digit values."""
    chosen = case(row["case"], **row["parameters"])

    def ours(at: str) -> Real:
        if chosen.name.startswith("ising3d"):
            return ising3d.block_sum(m, m.mpf(at), chosen.name[-1])
        return m.mpf(chosen.G(at, 35))

    pairs = [(ours(at), G) for at, G in row["G"].items()]
    pairs += [(m.mpf(chosen.H(row["anchor_at"], 35)), row["H"])] if "H" in row else []
    return max(abs(x / m.mpf(text) - 1) for x, text in pairs)


def formulas() -> Iterator[Claim]:
    known = [case(name) for name, entry in CATALOG.items() if entry.formula]
    worst = max(crossing_residual(each, Fraction(3, 10)) for each in known)
    yield Claim(
        "I 1",
        "Each correlator obeys its crossing or KMS equation",
        "exactly",
        f"{len(known)} cases, to {float(worst):.0e} at 40 digits",
        "1e-38, the rounding of the text",
        worst < 1e-38,
    )
    rows = REFERENCE["line"] + REFERENCE["circle"]
    worst = max(map(reference_distance, rows))
    yield Claim(
        "ours",
        "The formulas agree with an independent implementation",
        f"{len(rows)} correlators at 7 points",
        f"to {float(worst):.0e}",
        "1e-29, the last stored digit",
        worst < 1e-29,
    )


def _misprint(
    section: str, statement: str, right: str, errors: tuple[Real, Real], limit: float
) -> Claim:
    """`errors` are those of the printed form and of the corrected one, in the same test."""
    printed, corrected = (float(abs(error)) for error in errors)
    ours = f"off by {printed:.2g} as printed, and by {corrected:.0e} when corrected"
    tolerance = f"{limit:.0e}, relative: what the test resolves"
    return Claim(
        f"I {section}",
        statement,
        "exact",
        ours,
        tolerance,
        printed < limit,
        right,
        corrected < limit,
    )


def errata() -> Iterator[Claim]:
    z, tiny = m.mpf("0.3"), m.mpf("1e-25")

    def crossing(G: Callable[[Real], Real]) -> Real:
        return (z / (1 - z)) ** 2 * G(1 - z) / G(z) - 1

    printed = crossing(lambda z: perturbative.bubble(m, z) + bubble_misprint(m, z))
    errors = printed, crossing(lambda z: perturbative.bubble(m, z))
    right = "the bracket must close before the Li3(1 - z) term"
    yield _misprint("6.2", "(6.7) obeys crossing", right, errors, 1e-50)

    def drift(chosen: Case, prefactor: str, small: str = "1e-20") -> Real:
        """How far H / prefactor is from having a finite, non-zero limit at z = 0."""
        points = (m.mpf(small), m.mpf(small) ** 2)
        H = [
            m.mpf(chosen.H(m.nstr(x, 5), 20)) / chosen.unanchored.value(m, prefactor, x)
            for x in points
        ]
        return H[1] / H[0] - 1

    fermion = case("gff-fermion")
    errors = drift(fermion, "z^(2*delta)"), drift(fermion, "z^(2*delta + 1)")
    yield _misprint("5", "The fermion's gap is 2 Delta, (5.4)", "it is 2 Delta + 1", errors, 1e-15)
    printed, right_case = case("ads2-bubble-printed"), case("ads2-bubble")
    errors = tuple(drift(c, c.unanchored.prefactor, "1e-100") for c in (printed, right_case))
    right = "z^3 log^2 z + z^2 log^2(1 - z) does, up to terms in 1 / log z"
    yield _misprint("6.2", "The prefactor (6.10) matches (6.8) at z = 0", right, errors, 5e-2)

    def plus(z: Real, printed: bool) -> Real:
        ssee = (
            minimal.ising_ssee(m, 1 - z) / (1 - z) ** 2
            if printed
            else minimal.ising_ssee(m, z) / z**2
        )
        return minimal.ising_sees(m, z) / z ** (m.mpf(9) / 8) + ssee

    errors = tuple(plus(z, printed) / plus(1 - z, printed) - 1 for printed in (True, False))
    right = "the second term of (8.3) must be z^(-2 Delta_e) G_ssee(z)"
    yield _misprint("8.1", "G_+ of (8.3) is symmetric, (8.4)", right, errors, 1e-50)

    e, z = m.mpf("1e-12"), tiny
    delta = 1 - e / 2 + e**2 / 108
    dimension, weight = 2 * delta + e / 3 + 8 * e**2 / 81, 2 - 2 * e / 3 - 34 * e**2 / 81
    orders = e * perturbative.wilson_fisher_1(m, z) + e**2 * perturbative.wilson_fisher_2(m, z)
    sums = (
        free.boson(mp(120), mp(120).mpf(z), 1) - 1 + orders,
        2 * z ** (2 * delta) + z ** (2 * delta - 2) * orders,
    )
    errors = tuple(H / (weight * z**dimension) - 1 for H in sums)
    right = "G is the free boson at Delta(epsilon), plus z^(2 Delta - 2) times the two orders"
    yield _misprint(
        "9.1", "(9.2) starts with the phi^2 block, at epsilon = 1e-12", right, errors, 1e-24
    )

    def distance(value: Real, printed: str) -> Real:
        return value / m.mpf(printed) - 1

    half, (spin, energy) = m.mpf("0.5"), (2 * m.mpf(ising3d.DELTA[name]) for name in "se")
    weights, constant, _ = ising3d.THERMAL["e"]
    printed = m.fsum(
        m.mpf(a) * thermal.images(m, spin - m.mpf(h), half) for h, a in weights.items()
    )
    G = ising3d.thermal(m, half, "e")
    errors = distance(printed + m.mpf(constant), "28.342"), distance(G * 2**energy, "28.342")
    right = "its index is 2 Delta_epsilon - Delta, and the constant of (11.22) is kappa_epsilon"
    yield _misprint("11.4.1", "(11.20) gives the quoted 28.342", right, errors, 2e-5)
    errors = distance(G, "28.342"), errors[1]
    right = "they are values of g = 2^(2 Delta) G"
    yield _misprint("11.4.3", "The values at z = 1/2 are of G, (11.23)", right, errors, 2e-5)

    def g(tau: Real, rho: Real) -> Real:
        point, delta = m.mpc(tau, rho), m.mpf("1.618")
        return thermal.free_field(m, point, delta) / abs(point) ** (2 * delta)

    tau, r = m.mpf("0.3"), m.mpf("0.8")
    same_r = g(tau, m.sqrt(r**2 - tau**2)) / g(1 - tau, m.sqrt(r**2 - (1 - tau) ** 2))
    errors = same_r - 1, g(tau, half) / g(1 - tau, half) - 1
    right = "KMS holds the spatial distance fixed; (11.5) itself is right"
    yield _misprint(
        "11.1", "g(tau, r) = g(1 - tau, r) at fixed full distance r", right, errors, 1e-50
    )

    for section, name, quoted, true in [
        ("10.2", "n4-sym", "3.606", 1 / half**2 - (576 - 512 * m.ln2) / 35 / 16),
        ("12.3", "circle-gff-boson", "2.203", 2 + m.mpf("0.3725") ** m.mpf("1.618")),
    ]:
        value = m.mpf(case(name).G("1/2", 30))
        errors = distance(value, quoted), value / true - 1
        limit = float(m.mpf("0.0005") / value)
        yield _misprint(
            section,
            f"The exact value of {name} is {quoted}",
            f"it is {float(true):.6f}",
            errors,
            limit,
        )
