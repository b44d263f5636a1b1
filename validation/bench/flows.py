"""Wetterich flows and critical exponents, from Python, with the integration's errors"""

from collections.abc import Callable
from functools import partial

from refcft.flows import exponents, fixed_series, flow
from validation.bench import cpu_seconds
from validation.claims.flows import FIG_7, REFERENCE


def fresh_exponents(dim: float, order: int | None = None) -> None:
    """The exponents, with nothing remembered from an earlier call."""
    fixed_series.solution.cache_clear()
    fixed_series.values_at.cache_clear()
    exponents(dim, order)


def measure() -> dict[str, list]:
    """A row for each piece of work."""
    o2 = 4, (-0.2, 107.4), 0.65, 0.01
    work: dict[str, Callable[[], object]] = {
        "Fig. 7, d = 1, k = 0 to 100": partial(flow, 1, FIG_7, 0, 100),
        "the same, with truncation errors": lambda: flow(1, FIG_7, 0, 100).truncation_errors,
        "a flow that ends at a pole": partial(flow, 1, (1, 5, 0), 0, 100),
        "broken phase with handover, d = 3": partial(flow, 3, (-1.6, 1, 0), 100, 0, "broken"),
        "order 24, d = 3": partial(flow, 3, (1, 1), 100, 0, order=24),
        "untruncated, d = 0": partial(flow, 0, (1, 1), "1e6", 0, "untruncated"),
        "untruncated, d = 3": partial(flow, 3, (-1.6, 1), 100, 0, "untruncated"),
        "untruncated, becoming convex": partial(flow, *o2, "untruncated", components=2),
        **{f"exponents, d = {d}": partial(fresh_exponents, d) for d in (2.1, 2.5)},
        **{f"exponents, order {n}": partial(fresh_exponents, 3, n) for n in (8, 24, 48, 64)},
    }
    seconds = {name: cpu_seconds(call, repeats=3) for name, call in work.items()}
    each = [cpu_seconds(partial(flow, **row["flow"]), repeats=3) for row in REFERENCE["flows"]]
    seconds[f"slowest of the {len(each)} reference flows"] = max(each)
    return {"work": list(seconds), "CPU seconds": [round(x, 3) for x in seconds.values()]}
