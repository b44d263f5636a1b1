"""H below the first row of a table, from forms that are fitted to its first rows.

By the operator product expansion, H is a sum of towers z^p (c0 + c1 z + c2 z^2 + ...). One tower or
two are fitted, of growing degree. Two towers with one power stand for z^p and z^p log z. The
simplest form that fits the rows is the best. Others that fit them too are its rivals.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.special import exprel

from refcft._base.types import Array
from refcft.smoothness.piecewise import NOISE_DRAWS

MOST_PARAMETERS = 11
SPARE_ROWS = 3  # beyond the number of parameters, so that a fit can fail
POWER_REACH = 1.5  # how far one fit may move the leading power
SPLITTINGS = (0.1, 0.5, 0.85, 1.3, 1.8)  # first guesses of the distance between two towers
CLOSE_SPLITTINGS = (0.25, 0.5)  # distances at which two towers can pass for one
MOST_SPLITTING = 4
POWER_STEP = 1e-5  # for derivatives with respect to a power
GOOD_FIT = 0.7  # the misfit of pure rounding is 1 / sqrt(3) = 0.58
HIDDEN_POWER = 0.3  # a rival's power may be lower than the best by this much
RIVAL_MISFIT = 300  # and, if no form fits, its misfit larger by this factor
SAME_POWER = 0.01  # no table can tell z^1 from a power nearer to it than this


@dataclass(frozen=True)
class Form:
    """x^power (A(x) + B(x) (x^splitting - 1) / splitting), with x = z / unit and polynomials A, B.

    lengths: the numbers of coefficients of A and of B. The second is 0 for a single tower.
    is_fixed: whether the power was imposed, and not fitted.
    misfit: the root mean square of the residuals, in units of the rows' uncertainties.
    """

    unit: float
    lengths: tuple[int, int]
    power: float
    splitting: float
    is_fixed: bool
    coefficients: Array
    misfit: float

    def __call__(self, z: Array) -> Array:
        return _basis(z / self.unit, self.lengths, self.power, self.splitting) @ self.coefficients

    @property
    def parameters(self) -> int:
        """How many numbers were fitted."""
        powers = 2 if self.lengths[1] else 1
        if self.is_fixed:
            powers -= 1
        return sum(self.lengths) + powers


@dataclass(frozen=True)
class Rows:
    """z in rising order, H, and how far each H may be from the truth."""

    z: Array
    H: Array
    uncertainty: Array

    def __getitem__(self, chosen: Array | slice) -> "Rows":
        return Rows(self.z[chosen], self.H[chosen], self.uncertainty[chosen])

    def perturbed(self, seed: int, factor: float = 1) -> "Rows":
        """The rows as they might have been, with other rounding errors, `factor` times as large."""
        noise = np.random.RandomState(seed).uniform(-factor, factor, len(self.z))
        return Rows(self.z, self.H + noise * self.uncertainty, self.uncertainty)


def forms(rows: Rows, slope: float) -> tuple[Form, list[Form]]:
    """The best form for the first rows of a table, and its rivals.

    slope: a first guess of the leading power.
    """
    best, rivals = _chosen(_candidates(rows, slope, is_fixed=False))
    rivals += _with_close_towers(rows, best)

    # The curvature is finite for z^1, but infinite for any power near it. So if the rows allow the
    # power 1, it is a rival. If they allow nothing far from it, it is taken to be the truth.
    if abs(best.power - 1) > HIDDEN_POWER:
        return best, rivals
    smooth, smooth_rivals = _chosen(_candidates(rows, 1, is_fixed=True))
    reach = 3 * max((abs(rival.power - best.power) for rival in rivals), default=0)
    if abs(best.power - 1) > reach and smooth.misfit > 2 * _threshold(best.misfit):
        return best, rivals
    if max(abs(form.power - 1) for form in [best, *perturbed(best, rows)]) > SAME_POWER:
        return best, [*rivals, smooth]
    return smooth, [form for form in smooth_rivals if _is_as_smooth(form, smooth)]


def perturbed(form: Form, rows: Rows) -> list[Form]:
    """The form, fitted again to the rows with other errors, as large as its residuals show."""
    factor = max(1, np.sqrt(3) * form.misfit)  # even errors on (-1, 1) have a mean square of 1/3
    return [_fit(rows.perturbed(seed, factor), form) for seed in range(NOISE_DRAWS)]


def _candidates(rows: Rows, power: float, is_fixed: bool) -> list[Form]:
    """Forms of every length. `power` is imposed if `is_fixed`, and is otherwise a first guess."""
    most = min(MOST_PARAMETERS, len(rows.z) - SPARE_ROWS)
    one_tower = [(n, 0) for n in range(1, most)]
    two_towers = [(n - n // 2, n // 2) for n in range(2, most - 1)]
    with_one = _growing_forms(rows, power, one_tower, is_fixed)
    with_two = _growing_forms(rows, power, two_towers, is_fixed)
    return with_one + with_two


def _chosen(candidates: list[Form]) -> tuple[Form, list[Form]]:
    """The simplest form that fits, and two rivals with one tower and two with two towers."""
    threshold = _threshold(min(form.misfit for form in candidates))
    ranked = sorted(candidates, key=lambda form: (max(form.misfit, threshold), form.parameters))
    best = ranked[0]
    others = [form for form in ranked[1:] if _is_rival(form, best)] or ranked[1:2]
    one_tower = [form for form in others if not form.lengths[1]]
    two_towers = [form for form in others if form.lengths[1]]
    return best, one_tower[:2] + two_towers[:2]


def _with_close_towers(rows: Rows, best: Form) -> list[Form]:
    """Rivals with two nearby powers, which the rows may have passed off as one power between."""
    length = min(sum(best.lengths) + 1, MOST_PARAMETERS - 2, len(rows.z) - SPARE_ROWS - 2)
    lengths = length - length // 2, length // 2
    rivals = []
    for splitting in CLOSE_SPLITTINGS:
        start, _ = _solve(rows, lengths, best.power, splitting, is_fixed=False)
        rivals.append(_fit(rows, start, keep_splitting=True))
    return [form for form in rivals if _is_rival(form, best)]


def _is_rival(form: Form, best: Form) -> bool:
    """Whether a form fits nearly as well as the best, with no much lower power.

    Any table allows a lower power, if its coefficient is small enough. We assume there is none.
    """
    allowed = 1.5 * _threshold(best.misfit) if best.misfit <= 1 else RIVAL_MISFIT * best.misfit
    return form.misfit < allowed and form.power > best.power - HIDDEN_POWER


def _threshold(least_misfit: float) -> float:
    """The misfit up to which a form counts as fitting, given that of the closest one."""
    if least_misfit > 1:  # the rows have more digits than any form can match
        return 3 * least_misfit
    return max(GOOD_FIT, 1.2 * least_misfit)


def _is_as_smooth(rival: Form, best: Form) -> bool:
    """Whether a rival adds no tower below z^(3/2) that the rows do not call for."""
    return bool(best.lengths[1] or not rival.lengths[1] or rival.splitting > 0.6)


def _growing_forms(
    rows: Rows, power: float, lengths: list[tuple[int, int]], is_fixed: bool
) -> list[Form]:
    """Forms of growing length, until three of them fit. Each starts from the one before."""
    found: list[Form] = []
    for each in lengths:
        guesses = [(form.power, form.splitting) for form in found[-1:]]
        if each[1]:
            guesses += [(power, splitting) for splitting in SPLITTINGS]
        elif not guesses:
            guesses = [(power, 0)]
        starts = [_solve(rows, each, *guess, is_fixed)[0] for guess in guesses]
        starts.sort(key=lambda form: form.misfit)
        fitted = [_fit(rows, start) for start in starts[:2]]
        found.append(min(fitted, key=lambda form: form.misfit))
        if sum(form.misfit <= GOOD_FIT for form in found) == 3:
            break
    return found


def _fit(rows: Rows, start: Form, keep_splitting: bool = False) -> Form:
    """The form that fits best, among those with the lengths of `start` and powers near its own."""
    fits_splitting = start.lengths[1] > 0 and not keep_splitting

    def solved(changes: Array) -> tuple[Form, Array]:
        power, splitting = start.power, start.splitting
        if not start.is_fixed:
            power += np.clip(changes[0], -POWER_REACH, POWER_REACH)
        if fits_splitting:
            splitting = min(abs(splitting + changes[-1]), MOST_SPLITTING)
        return _solve(rows, start.lengths, power, splitting, start.is_fixed)

    def residuals(changes: Array) -> Array:
        return solved(changes)[1]

    def jacobian(changes: Array) -> Array:
        steps = POWER_STEP * np.eye(len(changes))
        differences = [residuals(changes + step) - residuals(changes - step) for step in steps]
        return np.transpose(differences) / (2 * POWER_STEP)

    changes = np.zeros(int(not start.is_fixed) + int(fits_splitting))
    if changes.size:
        changes = least_squares(residuals, changes, jacobian, method="lm", ftol=1e-4, max_nfev=30).x
    return solved(changes)[0]


def _solve(
    rows: Rows, lengths: tuple[int, int], power: float, splitting: float, is_fixed: bool
) -> tuple[Form, Array]:
    """The form with these powers that fits best, by linear least squares, and its residuals."""
    unit = rows.z[-1]
    matrix = _basis(rows.z / unit, lengths, power, splitting) / rows.uncertainty[:, None]
    target = rows.H / rows.uncertainty
    norms = np.linalg.norm(matrix, axis=0)
    coefficients = np.linalg.lstsq(matrix / norms, target, rcond=1e-15)[0] / norms
    residuals = matrix @ coefficients - target
    freedom = len(target) - sum(lengths) - (2 if lengths[1] else 1)
    misfit = float(np.sqrt(residuals @ residuals / freedom))
    return Form(unit, lengths, float(power), splitting, is_fixed, coefficients, misfit), residuals


def _basis(x: Array, lengths: tuple[int, int], power: float, splitting: float) -> Array:
    first = x[:, None] ** (power + np.arange(lengths[0]))
    log_x = np.log(x)
    partner = log_x * exprel(splitting * log_x)  # (x^splitting - 1) / splitting
    return np.hstack([first, first[:, : lengths[1]] * partner[:, None]])
