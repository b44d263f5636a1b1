"""A Profile from a table of values.

Three things are unknown in a table: its digits beyond the last, H between the rows, and H below the
first row. A spline is fitted as closely as the digits deserve, and `small_z` continues it to z = 0.
The alternatives of the profile make each of those choices in other ways.
"""

import numpy as np
from scipy.interpolate import make_interp_spline, make_lsq_spline
from scipy.special import betainc

from refcft._base.types import Array, Curve
from refcft.smoothness import small_z
from refcft.smoothness.piecewise import NOISE_DRAWS, require_finite
from refcft.smoothness.profile import BAND_POINTS, Profile
from refcft.smoothness.small_z import SAME_POWER, Form, Rows

LEAST_ROWS = 16
LATEST_START = 0.1  # from farther out, no continuation to z = 0 can be trusted
ROWS_PAST_HALF = 4  # they steady the end of the spline
MOST_FITTED_ROWS = 1500  # the other rows of a long table only check the fit
MOST_PROBES = 20_000  # rows at which the profile is checked against the fit
SIGNIFICANT = 30  # times its uncertainty: from there on H shows its power
LEAST_FIRST_ROWS, MOST_FIRST_ROWS = 14, 80  # for the continuation to z = 0
FIRST_RANGES = (8, 2)  # the factors in z that those rows may span
SMALL_Z = 0.12  # they may also reach this far, wherever they start
DEGREE = 7  # of the spline
TOLERANCE = 1e-11  # to which the profile follows the spline


def require_enough_rows(z: Array) -> None:
    """Raise ValueError unless these z, in rising order, can stand for all of (0, 1/2]."""
    if not z.size or z[0] > LATEST_START:
        raise ValueError(f"the table must start at z = {LATEST_START} or below; extend it toward 0")
    used = z[: np.searchsorted(z, 0.5) + ROWS_PAST_HALF]
    if z[-1] < 0.5 or len(used) < LEAST_ROWS:
        raise ValueError(
            f"the table must reach z = 1/2, with at least {LEAST_ROWS} rows up to just past there; "
            "add rows"
        )


def from_samples(z: Array, H: Array, rounding: Array, possible: Array, band: Array) -> Profile:
    """The profile of a table. Each argument has the shape (rows,), and z has enough rows.

    rounding: how far H may be off because of the digits that it has.
    possible: by how much more it may scatter, for all we know. The rows show whether it does.
    band: the stated error of H, or zeros.
    """
    end = np.searchsorted(z, 0.5) + ROWS_PAST_HALF
    rows, possible = Rows(z, H, rounding)[:end], possible[:end]
    require_finite(rows.H, rows.z)

    rows = _with_scatter(rows, possible)
    start = _first_significant(rows)
    first_rows, form, rival_forms = _continuation(rows, start)
    power = form.power
    if abs(power) < SAME_POWER and all(abs(rival.power) < 0.1 for rival in rival_forms):
        raise ValueError(
            f"G - L tends to {rows.H[0]:.2g} at small z, and not to 0; give its L(z) with --low"
        )

    spline_start = min(start, len(rows.z) - LEAST_ROWS)
    spline, rival_splines, perturbed_splines = _splines(rows[spline_start:], power)

    # The form and the spline both cover the first rows. They are joined in the later half of
    # those, away from the loose end of the spline. The earlier half is an alternative.
    first, middle, last = np.geomspace(rows.z[start], first_rows.z[-1], 3)
    best = _joined(form, spline, middle, last)
    alternatives = [_joined(form, spline, first, middle)]
    alternatives += [_joined(rival, best, first, middle) for rival in rival_forms]
    alternatives += [_joined(form, rival, middle, last) for rival in rival_splines]
    for below, above in zip(small_z.perturbed(form, first_rows), perturbed_splines, strict=True):
        alternatives.append(_joined(below, above, middle, last))

    probes = rows.z[_spread_out(len(rows.z), MOST_PROBES)]
    profile = Profile.of(best, probes[probes < 0.5], TOLERANCE)
    profile = profile.with_alternatives(alternatives)
    if band.any():
        reduced = np.interp(BAND_POINTS, rows.z, band[:end] / rows.z**power)
        return profile.with_band(reduced * BAND_POINTS**power, power)
    return profile


def _spread_out(count: int, most: int) -> Array:
    """At most so many indices below `count`, both evenly spread and crowded toward the first."""
    if count <= most:
        return np.arange(count)
    even, crowded = np.linspace(0, count - 1, most // 2), np.geomspace(1, count, most // 2) - 1
    return np.unique(np.concatenate([even, crowded]).round().astype(int))


def _with_scatter(rows: Rows, possible: Array) -> Rows:
    """The rows, with as much of the possible uncertainty as their scatter shows to be real.

    Scatter beyond that has no explanation. It is taken for a feature of H, and is not smoothed.
    """
    # A stated error may vanish at an anchor. That one row must not outweigh all the others.
    possible = np.maximum(possible, np.append(possible[1:], possible[-2]))
    chosen = _spread_out(len(rows.z), 400)
    widest = Rows(rows.z, rows.H, rows.uncertainty + possible)[chosen]
    spline = _spline(widest, power=0, count=2 * len(chosen) // 3)
    # A fit with so many coefficients leaves a median residual of a quarter of the noise's range.
    noise = 4 * abs(spline(widest.z) - widest.H)
    excess = (noise - 2 * rows.uncertainty[chosen]) / widest.uncertainty
    share = np.clip(2 * np.median(excess), 0, 1)  # the factors 2 allow for chance
    return Rows(rows.z, rows.H, rows.uncertainty + share * possible)


def _first_significant(rows: Rows) -> int:
    """The first row at which G has not been rounded to nearly L."""
    significant = np.flatnonzero(abs(rows.H) > SIGNIFICANT * rows.uncertainty)
    if len(significant) < LEAST_ROWS // 2:
        raise ValueError("G - L is lost in the rounding of G; save more digits, or check --low")
    return significant[0]


def _continuation(rows: Rows, start: int) -> tuple[Rows, Form, list[Form]]:
    """The first rows, the form that fits them, and its rivals. H is significant from `start` on.

    A wide range of rows fixes the power best. A narrow one is used if no form fits the wide one.
    """
    wide, narrow = np.array(FIRST_RANGES) * rows.z[start]
    lasts = np.searchsorted(rows.z, [max(wide, SMALL_Z), wide, narrow])
    tries = []
    for last in np.unique(np.clip(lasts, start + LEAST_FIRST_ROWS, len(rows.z)))[::-1]:
        before_start = start - 1 - _spread_out(start, MOST_FIRST_ROWS // 4)
        from_start = start + _spread_out(last - start, MOST_FIRST_ROWS)
        first_rows = rows[np.union1d(before_start, from_start)]
        form, rivals = small_z.forms(first_rows, _slope(rows[start:]))
        tries.append((first_rows, form, rivals))
        if form.misfit <= 1:
            break
    return min(tries, key=lambda each: each[1].misfit)


def _slope(rows: Rows) -> float:
    """The slope of log |H| against log z, at the first rows."""
    last = min(np.searchsorted(rows.z, 1.4 * rows.z[0]), len(rows.z) - 1)
    sizes = np.maximum(abs(rows.H), rows.uncertainty)
    return float(np.log(sizes[last] / sizes[0]) / np.log(rows.z[last] / rows.z[0]))


def _splines(rows: Rows, power: float) -> tuple[Curve, list[Curve], list[Curve]]:
    """The simplest spline that follows the rows, rivals with other knots, and perturbed copies."""
    chosen = _spread_out(len(rows.z), MOST_FITTED_ROWS)
    for _ in range(4):
        fitted = rows[chosen]
        count = _coefficients_needed(fitted, power)
        best = _spline(fitted, power, count)
        # A long table may have a feature between the chosen rows. The worst of the others join.
        misses = abs(best(rows.z) - rows.H) / rows.uncertainty
        too_far = max(3, 10 * misses[chosen].max(), 1e-4 * misses.max())
        missed = np.flatnonzero(misses > too_far)
        if not missed.size:
            break
        chosen = np.union1d(chosen, missed[:: len(missed) // MOST_FITTED_ROWS + 1])

    total = len(fitted.z)
    perturbed = [_spline(fitted.perturbed(seed), power, count) for seed in range(NOISE_DRAWS)]
    if count < total:
        richer = [min(int(factor * count), 4 * total // 5) for factor in (1.2, 1.5, 2)]
        return best, [_spline(fitted, power, each) for each in richer], perturbed
    # The spline passes through every row. Half of the rows show what the other half add.
    halves = [np.union1d(np.arange(first, total, 2), [0, total - 1]) for first in (0, 1)]
    return best, [_spline(fitted[half], power, len(half)) for half in halves], perturbed


def _coefficients_needed(rows: Rows, power: float) -> int:
    """The fewest with which a spline follows the rows. If it takes nearly all, it gets all."""
    count = DEGREE + 1
    while count < 0.7 * len(rows.z):
        residuals = (_spline(rows, power, count)(rows.z) - rows.H) / rows.uncertainty
        # Rounding errors are spread evenly over (-1, 1), so their mean square is 1/3.
        freedom = len(residuals) - count
        expected = (freedom + 3 * np.sqrt(freedom)) / 3  # at most, by three standard deviations
        if residuals @ residuals < expected and abs(residuals).max() < 2:
            return count
        count = max(count + 1, int(1.25 * count))
    return len(rows.z)


def _spline(rows: Rows, power: float, count: int) -> Curve:
    """z^power times a spline in log z with `count` coefficients, by least squares."""
    x, scale = np.log(rows.z), (2 * rows.z) ** power
    if count == len(x):
        spline = make_interp_spline(x, rows.H / scale, DEGREE)
    else:
        # De Boor's knots: each is the mean of DEGREE neighbours among `count` evenly spread rows.
        sites = np.interp(np.linspace(0, len(x) - 1, count), np.arange(len(x)), x)
        inner = np.convolve(sites[1:-1], np.ones(DEGREE) / DEGREE, "valid")[: count - DEGREE - 1]
        knots = np.concatenate([np.full(DEGREE + 1, x[0]), inner, np.full(DEGREE + 1, x[-1])])
        weights = scale / rows.uncertainty
        spline = make_lsq_spline(x, rows.H / scale, knots, DEGREE, weights / weights.max())
    return lambda z: spline(np.log(z)) * (2 * z) ** power


def _joined(below: Curve, above: Curve, start: float, end: float) -> Curve:
    """One function up to `start` and another from `end` on, with a smooth step between."""

    def H(z: Array) -> Array:
        progress = np.clip(np.log(z / start) / np.log(end / start), 0, 1)
        step = betainc(6, 6, progress)  # from 0 to 1, with five derivatives that vanish at the ends
        return (1 - step) * below(np.minimum(z, end)) + step * above(np.maximum(z, start))

    return H
