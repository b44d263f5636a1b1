"""Single orders of an expansion: AdS2 diagrams, Wilson-Fisher and N = 4 (sections 6, 9, 10).

Throughout, y = 1 - z, a = log z and b = log y.
"""

from refcft._base.precision import Context, Real


def contact(m: Context, z: Real) -> Real:
    """The phi^4 contact diagram in AdS2 at Delta = 1, (6.1)."""
    return 2 * z * m.log(1 - z) + 2 * z**2 * m.log(z) / (1 - z)


def bubble(m: Context, z: Real) -> Real:
    """The one-loop diagram, (6.5)-(6.7), with the bracket of (6.7) corrected (docs/errata.md)."""
    y, a, b, Li = 1 - z, m.log(z), m.log(1 - z), m.polylog
    terms = [
        4 * z**3 * (z - 2) * Li(4, y),
        -4 * y**3 * (1 + z) * Li(4, z),
        4 * (2 * z - 1) * m.re(Li(4, -z / y)),
        -2 * y**2 * ((z**2 - 1) * b + (z**2 + 2) * a) * Li(3, y),
        -2 * z**2 * ((y**2 + 2) * b + (y**2 - 1) * a) * Li(3, z),
        (2 * z - 1) * b**2 * (b**2 - 4 * b * a + 2 * m.pi**2) / 6,
        -(y**2) * (1 + z**2) * b**2 * a**2,
        m.pi**2 * y**2 * (2 + z**2) * b * a / 3,
        m.pi**4 * z**2 * (7 - y**2) / 90,
        z * y * (y * b + z * a) / 3,
        2 * m.apery * (-3 + 2 * z + 11 * z**2 - 4 * z**3) * b / 3,
        2 * m.apery * (6 - 12 * z - z**2 + 4 * z**3) * a / 3,
    ]
    return 81 * m.re(m.fsum(terms)) / (25 * y**2)


def wilson_fisher_1(m: Context, z: Real) -> Real:
    """The order epsilon of <phi phi phi phi>, (9.3)."""
    return contact(m, z) / 3


def wilson_fisher_2(m: Context, z: Real) -> Real:
    """The order epsilon^2, (9.3)."""
    return z**2 * wilson_fisher_2_over_z2(m, z)


def wilson_fisher_2_over_z2(m: Context, z: Real) -> Real:
    """The same without its factor z^2, which leaves it symmetric under z -> 1 - z, (9.9)."""
    y, a, b = 1 - z, m.log(z), m.log(1 - z)
    return ((9 * a**2 + 34 * a) / y + (9 * b**2 + 34 * b) / z + 36 * a * b / (z * y)) / 81


def n4_sym(m: Context, z: Real) -> Real:
    """The order 1/c of the reduced half-BPS correlator, (10.7), with Dbar_2422 from (10.9)."""
    y, a, b, s = 1 - z, m.log(z), m.log(1 - z), z * (1 - z)
    top = 2 * z**5 * (2 * z**2 - 7 * z + 7) * (a - b) + 4 * s * (1 - s) ** 2 + 2 * (2 - 7 * s) * b
    return 1 / y**2 - z**4 * top / (35 * s**5)
