"""What arXiv:2604.18686 says in passing: on ReLU, the anchor, gradient descent and the circles."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf
from statistics import geometric_mean, median
from typing import Any

import numpy as np

from refcft.oracles.cases import Case, case
from refcft.plots import png
from refcft.plots.plane import of_circles
from refcft.result import Reconstruction
from refcft.solve import plane, reconstruct
from validation.claims import Claim, percent
from validation.experiments import errors

CASES = [case("gff-boson", delta="1.618"), case("minimal", m=7), case("ising2d-eeee")]
RUNS, STEPS = 4, 6000
SIZE = f"{RUNS} runs of {STEPS:,} steps"


def _short(subject: Any, **options: Any) -> Reconstruction:
    options = {"max_epochs": STEPS} | options
    return reconstruct(subject, num_runs=RUNS, loss_cut=1e9, jobs=1, **options)


def _of_case(result: Reconstruction, known: Case) -> Reconstruction:
    return replace(result, settings=replace(result.settings, case=known))


def _typical(
    figure: Callable[[Reconstruction], float], cases: list[Case] = CASES, **options: Any
) -> float:
    """The geometric mean of a figure over the cases."""
    return geometric_mean(figure(_short(each, **options)) for each in cases)


def _error(result: Reconstruction) -> float:
    return errors(result).max()


def _spread(result: Reconstruction) -> float:
    return result.curves([0.5]).std()


def _loss(result: Reconstruction) -> float:
    return median(inf if run.stopped == "non_finite" else run.loss for run in result.runs)


def claims() -> Iterator[Claim]:
    for group in (_activations, _anchors, _gradient_descent, _circles):
        yield from group()


def _activations() -> Iterator[Claim]:
    """These train for longer than the rest, since the claim is about where training ends."""
    size: Any = dict(n_points=200, max_epochs=20_000)
    error = {name: _typical(_error, activation=name, **size) for name in ("relu", "tanh", "gelu")}
    for smooth, finding in ("gelu", ""), ("tanh", "the two are about equal"):
        yield Claim(
            "I 2.3",
            f"ReLU gives larger errors than {smooth}",
            "as stated",
            f"{percent(error['relu'])} against {percent(error[smooth])}; 3 cases, 200 points, "
            f"{RUNS} runs of at most 20,000 steps",
            "a factor 1.25 in the mean largest error; less is chance, for so few runs",
            error["relu"] > 1.25 * error[smooth],
            finding,
            error["relu"] < 0.01,
        )


def _anchors() -> Iterator[Claim]:
    points = ("0.05", "0.15", "0.25", "0.35", "0.45")
    error = [_typical(_error, [each.anchored_at(at) for each in CASES]) for at in points]
    ours = ", ".join(f"{percent(x)} at {at}" for at, x in zip(points, error, strict=True))
    ours += f"; 3 cases, {SIZE}"
    why = "the order of the mean largest errors"
    yield Claim(
        "I 4.5",
        "Accuracy falls as the anchor nears z = 0",
        "as stated",
        ours,
        why,
        error[0] > error[1] > error[2],
    )
    yield Claim(
        "I 4.5",
        "Anchors from 0.25 to 0.35 are best",
        "as stated",
        ours,
        why,
        np.argmin(error) in (2, 3),
    )
    free, anchored = ([_short(each, no_anchor=no) for each in CASES] for no in (True, False))
    spread, wrong = (
        [geometric_mean(map(f, each)) for each in (free, anchored)] for f in (_spread, _error)
    )
    yield Claim(
        "I 3",
        "Without an anchor the runs scatter",
        "large fluctuations",
        f"the spread of G(1/2) goes from {spread[1]:.2g} to {spread[0]:.2g}, and the largest error "
        f"from {percent(wrong[1])} to {percent(wrong[0])}; 3 cases, {SIZE}",
        "a factor 3, more than two spreads of 4 runs differ by chance",
        spread[0] > 3 * spread[1],
        "the anchor is needed, but for another reason: without it the runs agree on a wrong answer",
        wrong[0] > 3 * wrong[1] and wrong[0] > 3 * spread[0],
    )


def _gradient_descent() -> Iterator[Claim]:
    adam, rates = _typical(_loss), (5e-4, 5e-3, 5e-2, 5e-1)
    descent = [_typical(_loss, optimizer="gd", learning_rate=rate) for rate in rates]
    yield Claim(
        "I 3.2",
        "Plain gradient descent is far slower than Adam",
        "'inefficient'",
        f"loss {adam:.1e} with Adam; without, {descent[0]:.1e} at the same rate and "
        f"{min(descent):.1e} at the best of 4 rates; 3 cases, {SIZE}",
        "a factor 10 at the same rate, and behind at every rate",
        descent[0] > 10 * adam and min(descent) > adam,
    )


def _circles() -> Iterator[Claim]:
    boson = case("circle-gff-boson")
    bare = _of_case(_short(boson.problem.but(prefactor="1"), activation="tanh"), boson)
    without, usual = _error(bare), _error(_short(boson))
    yield Claim(
        "ours",
        "On a circle, the prefactor of (2.3) matters",
        "section 12 names none",
        f"the boson's error: {percent(without)} without it, {percent(usual)} with; {SIZE}",
        "a factor 3",
        without > 3 * usual,
    )
    radii = ("0.05", "0.15", "0.25", "0.35", "0.45")
    circles = plane(_short(CASES[0]), radii, num_runs=RUNS, max_epochs=STEPS, jobs=1)
    known = [case("circle-gff-boson", radius=radius) for radius in radii]
    largest = [errors(_of_case(c, k)).max() for c, k in zip(circles, known, strict=True)]
    yield Claim(
        "I 12.3",
        "Other radii do as well, each anchored on the line solution",
        "'similar results'",
        ", ".join(f"{percent(x)} at {r}" for r, x in zip(radii, largest, strict=True))
        + f"; {SIZE}",
        "twice the paper's error of 2.9% at radius 0.35",
        max(largest) < 0.058,
        figure=png(of_circles(circles)),
    )
