"""Single orders of an expansion: AdS2 diagrams, Wilson-Fisher, N = 4 and its Wilson line.

The first three are in sections 6, 9 and 10. Throughout, y = 1 - z, a = log z and b = log y.
"""

from refcft._base.precision import Context, Real


def contact(m: Context, z: Real) -> Real:
    """The phi^4 contact diagram in AdS2 at Delta = 1, (6.1)."""
    return 2 * z * m.log(1 - z) + 2 * z**2 * m.log(z) / (1 - z)


def bubble(m: Context, z: Real) -> Real:
    """The one-loop diagram, (6.5)-(6.7), with the bracket of (6.7) corrected (docs/results.md)."""
    y, a, b = 1 - z, m.log(z), m.log(1 - z)
    Li, zeta3 = m.polylog, m.apery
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
        2 * zeta3 * (-3 + 2 * z + 11 * z**2 - 4 * z**3) * b / 3,
        2 * zeta3 * (6 - 12 * z - z**2 + 4 * z**3) * a / 3,
    ]
    return 81 * m.re(m.fsum(terms)) / (25 * y**2)


def wilson_fisher_1(m: Context, z: Real, zbar: Real | None = None) -> Real:
    """The order epsilon of <phi phi phi phi>, (9.3). It is -u Phi / 3, with the box function."""
    if zbar is None:
        return contact(m, z) / 3
    return -m.re(z * zbar) * box(m, z, zbar) / 3


def wilson_fisher_2(m: Context, z: Real) -> Real:
    """The order epsilon^2, (9.3)."""
    return z**2 * wilson_fisher_2_over_z2(m, z)


def wilson_fisher_2_over_z2(m: Context, z: Real) -> Real:
    """The same without its factor z^2, which leaves it symmetric under z -> 1 - z, (9.9)."""
    y, a, b = 1 - z, m.log(z), m.log(1 - z)
    return ((9 * a**2 + 34 * a) / y + (9 * b**2 + 34 * b) / z + 36 * a * b / (z * y)) / 81


def box(m: Context, z: Real, zbar: Real) -> Real:
    """The one-loop box integral Phi, off the line."""
    dilogarithms = 2 * (m.polylog(2, z) - m.polylog(2, zbar))
    logarithms = m.log(m.re(z * zbar)) * (m.log(1 - z) - m.log(1 - zbar))
    return m.re((dilogarithms + logarithms) / (z - zbar))


def n4_sym(m: Context, z: Real, zbar: Real | None = None) -> Real:
    """The order 1/c of the reduced half-BPS correlator, (10.7): 1/v - u^2 Dbar_2422."""
    if zbar is None:
        return 1 / (1 - z) ** 2 - z**4 * _dbar_on_line(m, z)
    u, v = m.re(z * zbar), m.re((1 - z) * (1 - zbar))
    return 1 / v - u**2 * _dbar(m, z, zbar, u, v)


def _dbar_on_line(m: Context, z: Real) -> Real:
    """Dbar_2422 at z = zbar, (10.9)."""
    a, b, s = m.log(z), m.log(1 - z), z * (1 - z)
    top = 2 * z**5 * (2 * z**2 - 7 * z + 7) * (a - b) + 4 * s * (1 - s) ** 2 + 2 * (2 - 7 * s) * b
    return top / (35 * s**5)


def _dbar(m: Context, z: Real, zbar: Real, u: Real, v: Real) -> Real:
    """Dbar_2422 = d_u d_v (1 + u d_u + v d_v) Phi, which is symmetric in u and v.

    The derivatives are done with the rule below, and its image under u <-> v:

        (z - zbar)^2 d_u Phi = (1 - u + v) Phi + 2 log u + (1 - u - v) log(v) / u.
    """

    def logarithm_term(u: Real, v: Real) -> Real:
        by_power_of_u = [
            -(v**4) - 8 * v**3 + 18 * v**2 - 8 * v - 1,
            3 * v**3 - 9 * v**2 - 9 * v + 3,
            -3 * v**2 + 16 * v - 3,
            v + 1,
        ]
        return -2 * _polynomial(by_power_of_u, u) * m.log(u) / v

    square = m.re((z - zbar) ** 2)
    cubic = (u + v) * (u - v) ** 2 - u**2 - v**2 - u - v + 1
    box_term = 12 * (cubic + 4 * u * v) * box(m, z, zbar)
    rational_term = square * (cubic + 14 * u * v) / (u * v)
    return (box_term + logarithm_term(u, v) + logarithm_term(v, u) + rational_term) / square**3


# Four equal scalars on the half-BPS Wilson line of planar N = 4, with Delta = 1. At large 't Hooft
# coupling, G is the free boson plus G_1 / sqrt(lambda) + G_2 / lambda. docs/correlators.md gives
# the conditions that fix G_1 and G_2.


def wilson_line_1(m: Context, z: Real) -> Real:
    """G_1, from the tree diagrams of the string in AdS2."""
    y, a, b = 1 - z, m.log(z), m.log(1 - z)
    terms = [
        -(z**2) * _polynomial([2, -4, 9, -7, 2], z) * a / y**3,
        -_polynomial([2, -1, 0, -1, 2], z) * b / z,
        -2 * (1 - z * y) ** 2 / y**2,
    ]
    return m.fsum(terms)


def wilson_line_2(m: Context, z: Real) -> Real:
    """G_2, at one loop."""
    y, a, b = 1 - z, m.log(z), m.log(1 - z)
    terms = [
        z**2 * _polynomial([10, -30, 83, -116, 99, -46, 9], z) * a**2 / (2 * y**4),
        (1 - 3 * z * y) * _polynomial([-2, 1, 0, -8, 19, -18, 6], z) * a * b / (2 * z * y**3),
        _polynomial([9, -8, 4, 0, 4, -8, 9], z) * b**2 / (2 * z**2),
        _polynomial([-4, 12, 36, -92, 141, -93, 26], z) * a / (4 * y**3),
        _polynomial([26, -63, 66, -62, 66, -63, 26], z) * b / (4 * z * y**2),
        2 * (1 - z * y) ** 2 / y**2,
    ]
    return m.fsum(terms)


def _polynomial(coefficients: list[Real], x: Real) -> Real:
    """The coefficients are those of 1, x, x^2, ..."""
    return sum(c * x**power for power, c in enumerate(coefficients))
