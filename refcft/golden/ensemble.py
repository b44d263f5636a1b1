"""Grading a whole training: its mean against the truth, and its runs against our own.

Training amplifies rounding, so two right programs give different runs. But at the same settings
they draw them from the same distribution. The comparison tests just that, by ranks: pool their runs
with ours, and if both come from one distribution, then which of them are theirs is a random choice.
So the false-alarm rate is known, whatever that distribution is.
"""

from typing import NamedTuple

import numpy as np

from refcft._base.files import DATA, Json, read_json
from refcft._base.streams import stream
from refcft._base.types import Array
from refcft.golden.interpolation import FEWEST_ROWS, interpolate, nearest
from refcft.golden.runs import Runs
from refcft.golden.verdict import Check, Verdict
from refcft.oracles.cases import Case, case
from refcft.solvers.loss import relative_error
from refcft.solvers.recipe import LOSS_CUT

FEW_PERCENT = 0.03  # the accuracy that the paper claims for its networks, in (2.8)

STORED = DATA / "reproduce.json"
FALSE_ALARMS = 0.01  # of the whole comparison. Its three tests share this equally
SHUFFLES = 2999
MOST_RUNS = 2000  # that are compared. More would add nothing, since ours are far fewer
STORED_ROUNDING = 1e-7  # relative: the stored curves have eight digits
RESOLUTION = 0.1  # a point is compared if their curves are known there to this share of our spread


class Sample(NamedTuple):
    """Some quantities of every run, theirs and ours.

    values: (runs, columns), with their runs first.
    theirs: how many those are.
    names, weights: of each column, and how much it counts.
    """

    values: Array
    theirs: int
    names: list[str]
    weights: Array


@np.errstate(all="ignore")  # whatever is not finite fails its check
def grade_ensemble(runs: Runs, known: Case, rtol: float | None, paper_settings: bool) -> Verdict:
    """The least loss, the mean curve and, at the paper's settings, the three comparisons."""
    stored = stored_ensemble(known) if paper_settings else None
    checks, kept = [], np.full(len(runs.curves), True)
    if runs.losses is not None:
        losses = np.nan_to_num(runs.losses, nan=np.inf, posinf=np.inf)
        cut = _loss_cut(losses, known) if runs.loss_cut is None else runs.loss_cut
        kept = losses <= cut
        detail = f"{kept.sum()} of {len(kept)} runs pass this cut"
        checks.append(Check("least loss", float(losses.min(initial=np.inf)), cut, detail))
    if kept.any():
        checks.append(_mean_curve(runs.z, runs.curves[kept], known, rtol or FEW_PERCENT))
    if stored is None or not np.isfinite(runs.curves[kept]).all():
        return Verdict(checks, runs.left_out)

    comparison = compare(runs, known, stored)
    return Verdict(checks + comparison.checks, runs.left_out + comparison.left_out)


def _loss_cut(losses: Array, known: Case) -> float:
    """The case's own. But a strict one rejects half of all runs, and so perhaps all of a few."""
    cut = known.entry.recipe.get("loss_cut", LOSS_CUT)
    return cut if np.any(losses <= cut) else max(cut, LOSS_CUT)


def _mean_curve(z: Array, curves: Array, known: Case, rtol: float) -> Check:
    """By the paper's measure (2.8). An approximate case adds its own error to the tolerance."""
    mean, expected = curves.mean(axis=0), known.G(z)
    error = np.nan_to_num(abs(relative_error(mean, expected)), nan=np.inf, posinf=np.inf)
    allowed = rtol + (known.error(z) if known.entry.error else 0 * z) / (1 + abs(expected))
    i = (error / allowed).argmax()
    detail = (
        f"at z = {z[i]:.6g}: expected {expected[i]:.6g}, and the mean of {len(curves)} runs is "
    )
    detail += f"{mean[i]:.6g}"
    cause = "" if np.isfinite(mean[i]) else "a run that diverged; leave it out, or give the losses"
    return Check("mean curve, (2.8)", float(error[i]), float(allowed[i]), detail, cause)


def stored_ensemble(known: Case) -> Json:
    """Our own runs of this case at the paper's settings, as `make reproduce` stored them."""
    entries = [entry for entry in read_json(STORED).values() if "kept_curves" in entry]
    similar = {
        str(case(known.name, **entry["case"]["parameters"])): entry
        for entry in entries
        if entry["case"]["name"] == known.name
    }
    if str(known) not in similar or known.anchor_points:
        instead = f", or use {' or '.join(similar)} with its usual anchor" if similar else ""
        raise ValueError(
            f"we store no such ensemble of {known}; leave out --paper-settings{instead}"
        )
    return similar[str(known)]


def compare(runs: Runs, known: Case, stored: Json) -> Verdict:
    """Whether the runs could be ours: in their curves' centre and spread, and in their losses."""
    curves, samples, left_out = runs.curves[:MOST_RUNS], {}, []
    if len(runs.curves) > MOST_RUNS:
        left_out.append(f"the runs after the first {MOST_RUNS}, from the comparison with ours")
    if runs.losses is None:
        left_out.append("the losses against ours, since none are given")
    else:
        losses = runs.losses[:MOST_RUNS]
        curves = curves[losses <= stored["recipe"]["loss_cut"]]
        pooled = np.concatenate([losses, np.array(stored["all_losses"], float)])
        pooled = np.nan_to_num(pooled, nan=np.inf, posinf=np.inf)  # a run that diverged ranks last
        samples["losses"] = Sample(pooled[:, None], len(losses), ["the loss"], np.ones(1))
    if len(curves):
        samples = _curve_samples(runs, curves, known, stored) | samples

    checks = []
    for name, sample in samples.items():
        check = _rank_test(f"{name} against ours", sample)
        if check is None:
            left_out.append(f"the {name} against ours, since {sample.theirs} runs could not fail")
        else:
            checks.append(check)
    if not checks:
        raise ValueError("there are too few runs to compare with ours; twenty is a good number")
    return Verdict(checks, tuple(left_out))


def _curve_samples(runs: Runs, curves: Array, known: Case, stored: Json) -> dict[str, Sample]:
    at, pooled = _pooled_curves(runs, curves, known, stored)
    centre = np.median(pooled, axis=0)
    pooled = np.where(abs(pooled - centre) <= STORED_ROUNDING * abs(centre), centre, pooled)
    names = [f"G({z:g})" for z in at]

    # At an anchor a run misses by about 1 / lambda, which makes a sharp test of lambda. But its
    # scatter depends on which step's weights a program keeps. So there we compare only the
    # centre, and allow for any scatter: that raises the variance of a rank threefold at most.
    is_anchor = np.isin(at, [float(anchor.at) for anchor in known.problem.anchors])
    centre_weights, spread_weights = np.where(is_anchor, 3**-0.5, 1), np.where(is_anchor, 0, 1)
    distances, distance_names = abs(pooled - centre), [f"|{name} - median|" for name in names]
    return {
        "curves": Sample(pooled, len(curves), names, centre_weights),
        "spread": Sample(distances, len(curves), distance_names, spread_weights),
    }


def _pooled_curves(runs: Runs, curves: Array, known: Case, stored: Json) -> tuple[Array, Array]:
    """The stored points at which their curves can be read, and those curves followed by ours."""
    at, ours, z = np.array(stored["at"], float), np.array(stored["kept_curves"]), runs.z
    # What is left after taking off the truth is small, and so is easily interpolated.
    truth = known.G(z)
    slope = np.gradient(truth, z) if len(z) > 1 else 0
    noise = runs.G_rounding + runs.z_rounding * abs(slope)
    row = nearest(z, at)
    is_row = abs(z[row] - at) <= 1e-12
    theirs, error = (curves - truth)[:, row], np.where(is_row, noise[row], np.inf)

    between = ~is_row & (at > z[0]) & (at < z[-1])
    if len(z) >= FEWEST_ROWS and between.any():
        found = [interpolate(z, curve - truth, noise, at[between]) for curve in curves]
        theirs[:, between] = [each.value for each in found]
        error[between] = np.median([each.truncation + each.noise for each in found], axis=0)

    resolution = RESOLUTION * ours.std(axis=0) + STORED_ROUNDING * abs(ours).max(axis=0) / 2
    usable = error <= resolution
    if not usable.any():
        points = ", ".join(f"{x:g}" for x in at)
        raise ValueError(f"the curves are too coarse to compare; give all their digits at {points}")
    return at[usable], np.vstack([theirs[:, usable] + known.G(at[usable]), ours[:, usable]])


def _rank_test(name: str, sample: Sample) -> Check | None:
    """Whether their values rank among ours as a random choice would; None if they could not fail.

    The error is how far their sum of ranks is from its expectation, in standard deviations and in
    the worst column. The tolerance is the same figure for the few most extreme of many random
    choices, which allows for the number of columns and for their correlation.
    """
    values, count = sample.values, sample.theirs
    total = len(values)
    deviation = np.sqrt(count * (total - count) * (total + 1) / 12)
    scores = np.transpose([_centred_ranks(column) for column in values.T])
    scores *= sample.weights / deviation

    random = stream(0)
    choices = np.array([random.permutation(total)[:count] for _ in range(SHUFFLES)])
    by_chance = np.sort(np.max([abs(each[choices].sum(axis=1)) for each in scores.T], axis=0))
    # Equal sums of ranks must count as equal, however they were rounded.
    tolerance = by_chance[-round((SHUFFLES + 1) * FALSE_ALARMS / 3)] + 1e-9
    most_extreme = count * (total - count) / 2 * sample.weights.max() / deviation
    if most_extreme <= tolerance:
        return None

    observed = abs(scores[:count].sum(axis=0))
    i = observed.argmax()
    detail = (
        f"the median of {sample.names[i]} is {np.median(values[:count, i]):.8g} in these {count} "
        f"runs, and {np.median(values[count:, i]):.8g} in our {total - count}"
    )
    return Check(name, float(observed[i]), float(tolerance), detail)


def _centred_ranks(values: Array) -> Array:
    """Each value's rank, less the mean rank. Equal values share the mean of their ranks."""
    ordered = np.sort(values)
    below, not_above = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
    return (below + not_above - len(values)) / 2
