"""The deep-UV scheme, with the exponential kernel (section 3.3 and appendix B.3 of the paper).

The paper's prose fixes the role of each ingredient; their explicit forms are our assumptions:

    Gamma2(p) = u2 exp(p^2 / u2),       r(q) = Gamma2(k) - Gamma2(q) for q < k.

So below k the propagator is the constant exp(-z) / u2, with z = k^2 / u2, as with Litim's
regulator. What changes is its value, and that r runs with u2.

The arithmetic `m` needs hyp1f1, so the module `math` will not do. `mpmath.mp` does.
"""

from collections.abc import Sequence

from refcft._base.precision import Context, Real
from refcft.flows.wetterich import ball, in_units_of_k, trace_at_origin


def feedback(m: Context, dim: Real, k: Real, u: Sequence[Real]) -> Real:
    """The running of u2 inside r divides every rate by this. Its zero is the pole of (B.34).

    F exp(z) is the mean of dr/du2 over |q| < k. F is the paper's 1 - z - F_0 + z F_1, summed so
    that nothing cancels.
    """
    u2, u4 = u[0], u[1]
    z = k * k / u2
    damping = m.exp(-z)
    if damping == 0:  # a float has underflowed, and SciPy's hyp1f1 is unsafe this far out
        return 1
    F = -2 * z * z * m.hyp1f1(1, dim / 2 + 3, -z) / (dim + 4)
    return 1 + ball(m, dim) * k**dim * F * u4 * damping / (2 * u2**2)


def deep_uv_rates(m: Context, dim: Real, k: Real, u: Sequence[Real]) -> list[Real]:
    """d(u2, u4, ...)/dk at the scale k, for as many couplings as `u` holds.

    With exp(z) divided out of the trace, it is the symmetric one at k = 0 with a factor exp(-z) on
    each vertex.

    >>> from mpmath import mp
    >>> [round(float(rate), 6) for rate in deep_uv_rates(mp, dim=1, k=1, u=[1, -0.5])]
    [0.058028, 0.064042]
    """
    u2, *vertices = u
    damping = m.exp(-k * k / u2)
    damped = [u2, *(damping * vertex for vertex in vertices)]
    weight = ball(m, dim) * k ** (dim + 1) / feedback(m, dim, k, u)
    return [weight * derivative for derivative in trace_at_origin(0, damped)]


def beta_deep_uv(m: Context, dim: Real, g: Sequence[Real]) -> list[Real]:
    """The beta functions of g = (g2, g4, ...), for g2 > 0.

    >>> from mpmath import mp
    >>> [round(float(beta), 6) for beta in beta_deep_uv(mp, dim=1, g=[0.8, -0.5, 0.3])]
    [-1.529881, 1.533264, -1.223657]
    """
    return in_units_of_k(dim, g, deep_uv_rates(m, dim, 1, g))


def deep_uv_vertices(m: Context, g: Sequence[Real], x: Real, alpha: Real = 1) -> tuple[Real, Real]:
    """Gamma4(p, -p, 0, 0) and Gamma6(p, -p, 0, 0, 0, 0) at x = |p| / k, in units of k.

    The first keeps Gamma2 exponential along the flow, and the second keeps the first in its form.
    g is (g2, g4, g6, ...). A loop that carries p is taken to vanish for alpha x > 1.

    >>> import math
    >>> [round(vertex, 6) for vertex in deep_uv_vertices(math, [0.8, -0.5, 0.3], x=0.6)]
    [-0.431286, 0.315563]
    """
    g2, g4, g6 = g[:3]
    z = x * x / g2
    P = m.exp(-1 / g2) / g2
    four = g4 * (1 - z) * m.exp(z)
    rate_of_four = ((g6 - 6 * P * g4**2) * (1 - z) + (g4 * z) ** 2 / g2) * m.exp(z)
    bubbles = 2 * P * four * g4
    if alpha * abs(x) < 1:
        bubbles += 4 * P * four**2
    return four, rate_of_four + bubbles
