"""What arXiv:2604.18686 says in passing: on the anchor, on gradient descent and on the circles."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from statistics import geometric_mean, median
from typing import Any

import numpy as np

from refcft.oracles.cases import Case, case
from refcft.plots import png
from refcft.plots.plane import of_circles
from refcft.problem import Problem
from refcft.result import Reconstruction
from refcft.solve import plane, reconstruct
from validation.claims import CONCLUSION, Claim, percent
from validation.experiments import NO_CUT, SAMPLE, errors

CASES = [experiment.case for experiment in SAMPLE]
RUNS, STEPS = 4, 6000
SHORT: dict[str, Any] = {"num_runs": RUNS, "max_epochs": STEPS, "jobs": 1}
SIZE = f"{RUNS} runs of {STEPS:,} steps"
SAMPLE_SIZE = f"geometric means over {len(CASES)} cases, each with {SIZE}"
TRAINING = "refcft/solvers/network/train.py"


def claims() -> Iterator[Claim]:
    """The rows of this group."""
    usual = [_train(each) for each in CASES]
    yield from _place_of_the_anchor()
    yield _no_anchor(usual)
    yield _gradient_descent(usual)
    yield _prefactor_on_a_circle()
    yield _other_radii(boson=usual[0])
    yield from _twins()


def _train(subject: Case | Problem, **options: Any) -> Reconstruction:
    return reconstruct(subject, loss_cut=NO_CUT, **SHORT, **options)


def _largest_error(result: Reconstruction, known: Case) -> float:
    """For a result that was not made from the case itself."""
    return errors(replace(result, settings=replace(result.settings, case=known))).max()


def _typical_error(results: list[Reconstruction]) -> float:
    return geometric_mean(errors(result).max() for result in results)


def _typical_spread(results: list[Reconstruction]) -> float:
    return geometric_mean(result.curves([0.5]).std() for result in results)


def _typical_loss(results: list[Reconstruction]) -> float:
    return geometric_mean(
        median(run.loss if run.is_finite else inf for run in result.runs) for result in results
    )


def _place_of_the_anchor() -> Iterator[Claim]:
    error = {
        at: _typical_error([_train(each.anchored_at(at)) for each in CASES])
        for at in ("0.05", "0.15", "0.25", "0.35", "0.45")
    }
    best = min(error, key=error.__getitem__)
    verdicts = {
        "Accuracy falls as the anchor nears z = 0": error["0.05"] > error["0.15"] > error["0.25"],
        "The best anchor lies from 0.25 to 0.35": best in ("0.25", "0.35"),
    }
    listed = ", ".join(f"{percent(x)} at {at}" for at, x in error.items())
    for statement, holds in verdicts.items():
        yield Claim(
            "I 4.5",
            statement,
            "as stated",
            f"largest error: {listed}; {SAMPLE_SIZE}",
            "the order of these errors",
            holds,
            code=TRAINING,
            test="test_each_type_of_problem_is_solved",
        )


def _no_anchor(anchored: list[Reconstruction]) -> Claim:
    free = [_train(each, no_anchor=True) for each in CASES]
    spread, free_spread = _typical_spread(anchored), _typical_spread(free)
    error, free_error = _typical_error(anchored), _typical_error(free)
    return Claim(
        "I 3",
        "Without an anchor the runs scatter",
        "'large statistical fluctuations'",
        f"the spread of G(1/2) goes from {spread:.2g} to {free_spread:.2g}, and the largest error "
        f"from {percent(error)} to {percent(free_error)}; {SAMPLE_SIZE}",
        f"a factor 3, more than two spreads of {RUNS} runs differ by chance",
        free_spread > 3 * spread,
        "The anchor is needed for another reason: without it, the runs agree on a wrong answer.",
        free_error > 3 * error and free_error > 3 * free_spread,
        fault=CONCLUSION,
        hindsight=True,
        code=TRAINING,
        test="test_each_type_of_problem_is_solved",
    )


def _gradient_descent(with_adam: list[Reconstruction]) -> Claim:
    adam = _typical_loss(with_adam)
    descent = [
        _typical_loss([_train(each, optimizer="gd", learning_rate=rate) for each in CASES])
        for rate in (5e-4, 5e-3, 5e-2, 5e-1)  # the first is Adam's
    ]
    return Claim(
        "I 3.2",
        "Plain gradient descent is far slower than Adam",
        "'inefficient'",
        f"loss {adam:.1e} with Adam; without, {descent[0]:.1e} at the same rate and "
        f"{min(descent):.1e} at the best of {len(descent)} rates; {SAMPLE_SIZE}",
        "a factor 10 at the same rate, and behind at every rate",
        descent[0] > 10 * adam and min(descent) > adam,
        code="refcft/solvers/network/adam.py",
        test="test_plain_gradient_descent",
    )


def _prefactor_on_a_circle() -> Claim:
    boson = case("circle-gff-boson")
    usual = errors(_train(boson)).max()
    bare = _train(boson.problem.but(prefactor="1"), **boson.entry.recipe)
    without = _largest_error(bare, boson)
    return Claim(
        "ours",
        "On a circle, the prefactor of (2.3) matters",
        "section 12 names none",
        f"the boson's error: {percent(without)} without it, {percent(usual)} with; {SIZE}",
        "a factor 3",
        without > 3 * usual,
        hindsight=True,
        code="refcft/oracles/catalog.py",
        test="test_circles_are_anchored_on_the_line",
    )


def _other_radii(boson: Reconstruction) -> Claim:
    radii = ("0.05", "0.15", "0.25", "0.35", "0.45")
    circles = plane(boson, radii, **SHORT)
    largest = {
        radius: _largest_error(circle, case("circle-gff-boson", radius=radius))
        for radius, circle in zip(radii, circles, strict=True)
    }
    return Claim(
        "I 12.3",
        "The boson's other circles do as well, each anchored on the solution on the line",
        "'similar results'",
        ", ".join(f"{percent(x)} at {radius}" for radius, x in largest.items()) + f"; {SIZE}",
        "twice the paper's error of 2.9% at radius 0.35",
        max(largest.values()) < 2 * 0.029,
        hindsight=True,
        code="refcft/solve.py",
        test="test_circles_are_anchored_on_the_line",
        figure=png(of_circles(circles)),
        title="The free boson on five circles about z = 1/2",
        caption="Left: G from the networks. Right: its error bar. That is far wider than the "
        "actual miss, since other correlators have the same inputs on the line.",
    )


def _twins() -> Iterator[Claim]:
    """The energy of 2d Ising and the free boson at Delta = 1 are equal for all real z.

    One exchanges the stress tensor where the other has a scalar, so off the line they differ.
    """
    energy, boson = case("ising2d-eeee"), case("gff-boson", delta=1)
    line = np.linspace(0.01, 0.99, 99)
    are_twins = np.array_equal(energy.G(line), boson.G(line))
    truth, other = energy.G("1/2+0.4j"), boson.G("1/2+0.4j")

    [circle] = plane(_train(energy), ["0.4"], at=[0.5], **SHORT)
    values = circle.evaluate([0.5])
    assert values.error is not None
    G, error = values.G.item(), values.error.item()
    miss = abs(G - truth) / (1 + truth)
    yield Claim(
        "I 12",
        "The plane needs no input beyond that of the line: for 2d Ising <eeee>, the circle of "
        "radius 0.4 gives G at z = 1/2 + 0.4i",
        f"exactly {truth:.3f}",
        f"{G:.3f}, an error of {percent(miss)}; {SIZE}",
        "5% in (2.8)",
        miss < 0.05,
        "2d Ising <eeee> and the free boson at Delta = 1 are one function on the line. At "
        f"z = 1/2 + 0.4i they are {truth:.2f} and {other:.2f}, and no method can get both.",
        are_twins and abs(G - other) < abs(G - truth),
        fault=CONCLUSION,
        headline="The plane needs no input beyond that of the line",
        code="refcft/solve.py",
        test="test_the_twin_of_the_free_boson_lies_in_the_band",
    )
    yield Claim(
        "ours",
        "The error bar of that circle holds both twins",
        f"{truth:.3f} and {other:.3f}",
        f"{G:.2f} +- {error:.2f}",
        "the error bar",
        max(abs(G - truth), abs(G - other)) < error,
        code="refcft/solvers/spectral/plane.py",
        test="test_the_papers_circles_carry_that_error",
    )
