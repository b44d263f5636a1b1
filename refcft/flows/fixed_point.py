"""The critical exponents of the Wilson-Fisher fixed point, by whichever route reaches them.

Near the fixed point a small change of the potential scales as k^lambda. The lowest lambda is -1/nu,
and the next is omega. `fixed_series.py` finds them for a polynomial, and `fixed_potential.py` for
the whole potential. The series is the more accurate where it converges, and it fails below about
d = 2.8.
"""

from dataclasses import dataclass

import numpy as np

from refcft._base.inputs import Number, integer, within
from refcft._base.text import supported, table
from refcft.flows.fixed_potential import from_potential
from refcft.flows.fixed_series import Model, from_series
from refcft.flows.wetterich import check_modes

NAMES = ("nu", "omega", "eta", "kappa", "l2")
DEFAULT_ORDER = 24
MAX_ORDER = 64
AIM = 1e-7  # a relative error in nu and omega at which the default looks no further
LEAST_ACCURACY = 1e-2  # the same, past which a route that was not asked for has failed


@dataclass(frozen=True, repr=False)
class Exponents:
    """The exponents, and the potential at its minimum.

    nu, omega, eta: the exponents. Where omega is complex (order 3 in d = 3), its real part.
    kappa, l2: the dimensionless minimum, and U'' there.
    error: of each of those five, from the finite order or grid. That of the LPA itself is larger.
    order: of the series, or None if the values are those of the whole potential.

    >>> result = exponents(3, order=8)
    >>> round(result.nu, 5), round(result.error["nu"], 5), result.order
    (0.64948, 0.00016, 8)
    """

    nu: float
    omega: float
    eta: float
    kappa: float
    l2: float
    error: dict[str, float]
    order: int | None

    def __repr__(self) -> str:
        columns = {
            "": NAMES,
            "value": [supported(getattr(self, name), self.error[name]) for name in NAMES],
            "error": [f"{self.error[name]:.1e}" for name in NAMES],
        }
        route = f"the series of order {self.order}" if self.order else "the whole potential"
        return f"{table(columns)}\nFrom {route}. The errors leave out that of the LPA itself."


def exponents(
    dim: Number,
    order: Number | None = None,
    components: Number = 1,
    eta: str = "none",
    untruncated: bool = False,
) -> Exponents:
    """nu, omega and eta of the O(n) model, as `Exponents`; ArithmeticError if there are none.

    dim: from 2 to just under 4.
    order: the degree of the potential in chi - kappa. Where that series has no Wilson-Fisher
        point, the whole potential is solved for, and the result's `order` is None. By default
        the series has order 24, and the whole potential replaces it where it is not accurate.
    components: the n of O(n).
    eta: 'none' for the LPA, and 'radial' (the paper's) or 'goldstone' for the LPA'.
    untruncated: go straight to the whole potential.

    >>> [round(exponents(dim).nu, 6) for dim in (3, 2.5)]
    [0.649562, 0.865258]
    """
    model = Model(within(dim, "dim", 2, "3.999999999"), check_modes(components, eta), eta)
    if untruncated and order is not None:
        raise ValueError(f"order = {order} has no meaning without a truncation; leave it out")
    degree = DEFAULT_ORDER if order is None else integer(order, "order", 2, MAX_ORDER)
    _require_fixed_point(model)

    routes = [None] if untruncated else [degree, None]  # None stands for the whole potential
    results, reason = [], "its error stays too large"
    for route in routes:
        try:
            result = _solved(model, route)
        except ArithmeticError as error:
            reason = str(error)
            continue
        was_asked_for = order is not None and route is not None
        if was_asked_for or _relative_error(result) < AIM:
            return result
        results.append(result)

    best = min(results, key=_relative_error, default=None)
    if best is None or _relative_error(best) > LEAST_ACCURACY:
        way_out = "allow the series too" if untruncated else "use a dim of 2.1 or more"
        raise ArithmeticError(f"the Wilson-Fisher fixed point is lost: {reason}; {way_out}")
    return best


def _require_fixed_point(model: Model) -> None:
    """Say so where there is known to be no Wilson-Fisher point."""
    if model.dim == 2 and model.components >= 2:
        raise ArithmeticError(
            f"there is no Wilson-Fisher fixed point in d = 2 with {model.components} components, "
            "where a continuous symmetry cannot break; use a dim above 2"
        )
    if model.dim == 2 and model.eta == "none":
        raise ArithmeticError(
            "there is no Wilson-Fisher fixed point in d = 2 in the LPA, where the field has no "
            "dimension; use a dim above 2, or the radial or goldstone eta"
        )


def _solved(model: Model, order: int | None) -> Exponents:
    """From the series of this order or, for None, from the whole potential."""
    try:
        with np.errstate(all="ignore"):  # a search that overflows ends in an ArithmeticError
            values, errors = from_series(model, order) if order else from_potential(model)
    except np.linalg.LinAlgError as error:
        raise ArithmeticError("the linearised flow is singular") from error
    errors[values == 0] = 0  # eta, in the LPA
    nu, omega, eta, kappa, l2 = values.tolist()
    errors_by_name = dict(zip(NAMES, errors.tolist(), strict=True))
    return Exponents(nu, omega, eta, kappa, l2, errors_by_name, order)


def _relative_error(result: Exponents) -> float:
    return max(result.error["nu"] / result.nu, result.error["omega"] / result.omega)
