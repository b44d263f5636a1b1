"""The deep-UV scheme, with the exponential kernel (section 3.3 and appendix B.3 of the paper).

The paper's prose fixes the role of each ingredient; their explicit forms are our assumptions:

    Gamma2(p) = u2 exp(p^2 / u2),       r(q) = Gamma2(k) - Gamma2(q) for q < k.

So below k the propagator is the constant exp(-z) / u2, with z = k^2 / u2, as with Litim's
regulator. What changes is its value, and that r runs with u2.
"""

from refcft._base.precision import Context, Real
from refcft.flows.wetterich import Couplings, ball, in_units_of_k, trace_at_origin


def feedback(m: Context, dim: Real, k: Real, u: Couplings) -> Real:
    """The running of u2 inside r divides every rate by this. Its zero is the pole of (B.34).

    F exp(z) is the mean of dr/du2 over |q| < k. It is the paper's 1 - z - F_0 + z F_1, summed so
    that nothing cancels. `m` needs hyp1f1.
    """
    z = k * k / u[0]
    if not m.exp(-z):  # a float has underflowed, and SciPy's hyp1f1 is unsafe this far out
        return 1
    F = -2 * z * z * m.hyp1f1(1, dim / 2 + 3, -z) / (dim + 4)
    return 1 + ball(m, dim) * k**dim * F * u[1] * m.exp(-z) / (2 * u[0] ** 2)


def deep_uv_rates(m: Context, dim: Real, k: Real, u: Couplings) -> Couplings:
    """d(u2, u4, ...)/dk. With exp(z) divided out of the trace, each vertex carries exp(-z)."""
    damping = m.exp(-k * k / u[0])
    weight = ball(m, dim) * k ** (dim + 1) / feedback(m, dim, k, u)
    return [weight * x for x in trace_at_origin(0, [u[0], *(damping * x for x in u[1:])])]


def beta_deep_uv(m: Context, dim: Real, g: Couplings) -> Couplings:
    """The beta functions of g = (g2, g4, ...), for g2 > 0."""
    return in_units_of_k(dim, g, deep_uv_rates(m, dim, 1, g))


def deep_uv_vertices(m: Context, g: Couplings, x: Real, alpha: Real = 1) -> tuple[Real, Real]:
    """Gamma4(p, -p, 0, 0) and Gamma6(p, -p, 0, 0, 0, 0) at x = |p| / k, in units of k.

    The first keeps Gamma2 exponential along the flow, and the second keeps the first in its form.
    A loop that carries p is taken to vanish for alpha x > 1.
    """
    g2, g4, g6 = g[:3]
    z, P = x * x / g2, m.exp(-1 / g2) / g2
    four = g4 * (1 - z) * m.exp(z)
    bubbles = 2 * P * four * (g4 + (2 * four if alpha * abs(x) < 1 else 0))
    return four, ((g6 - 6 * P * g4**2) * (1 - z) + (g4 * z) ** 2 / g2) * m.exp(z) + bubbles
