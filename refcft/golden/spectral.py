"""The questions about the spectral method: Gaussian regression on crossing and the anchors.

A question lists its own features and variances, so its answer does not depend on the prior that
`reconstruct` happens to use. The answers are the textbook formulas in mpmath, and share no code
with refcft.solvers.spectral.
"""

from collections.abc import Iterator
from typing import NamedTuple

from numpy.random import RandomState

from refcft._base.files import Json
from refcft._base.precision import Context, Real
from refcft._base.streams import stream
from refcft.golden.blocks import sl2_block
from refcft.golden.question import Question, Tolerance

NOISE_AS_VARIANCE = "an anchor's noise taken as a variance"
NO_SCATTER = "the scatter between the hypotheses left out of the variance"

LINEAR_SOLVE = Tolerance(1e-8, "a linear solve, and variances that cancel several digits")


class Posterior(NamedTuple):
    """What one hypothesis gives: its log evidence, and the mean and variance of G at each point."""

    log_evidence: Real
    means: list[Real]
    variances: list[Real]


def questions() -> Iterator[Question]:
    """Those of the stage `spectral`: three quantities of each of five problems."""
    problems = {  # delta, gap, crossing points, anchors as (at, G, noise), points, caution
        "ising": (0.125, 1.0, [0.25], [(0.3125, 1.0982, 0.0)], [0.125, 0.5], 0.15),
        "boson": (1.0, 2.0, [0.25, 0.4375], [(0.25, 1.17, 0.01)], [0.25, 0.375, 0.625], 1.0),
        "no-anchor": (0.5, 1.0, [0.125, 0.375], [], [0.3], 0.5),
        "negative": (
            -0.25,
            0.5,
            [0.75],
            [(0.5, -1.5, 0.25), (0.5, -1.25, 0.125)],
            [0.01, 0.5],
            0.0,
        ),
        "no-crossing": (2.0, 3.0, [], [(0.125, 1.004, 0.002), (0.7, 9.0, 0.0)], [0.4, 0.9], 2.0),
    }
    for seed, (name, (delta, gap, crossing, anchors, at, caution)) in enumerate(problems.items()):
        inputs = {"delta": delta, "crossing": crossing}
        inputs |= random_prior(stream(3, seed), gap, features=5 + seed % 3, hypotheses=2 + seed % 3)
        inputs["anchors"] = [{"at": z, "G": G, "noise": noise} for z, G, noise in anchors]
        mistakes = [NOISE_AS_VARIANCE]
        yield Question(f"spectral/evidence/{name}", inputs, _evidence, LINEAR_SOLVE, mistakes)
        inputs = inputs | {"at": at}
        yield Question(f"spectral/posterior/{name}", inputs, _posterior, LINEAR_SOLVE, mistakes)
        inputs = inputs | {"caution": caution}
        yield Question(f"spectral/average/{name}", inputs, _average, LINEAR_SOLVE, [NO_SCATTER])


def random_prior(random: RandomState, gap: float, features: int, hypotheses: int) -> Json:
    """The keys `features` and `variances`. The first feature is the block at the gap."""
    listed = [{"kind": "block", "dimension": gap, "logs": 0}]
    for i in range(1, features):
        kind = "power" if i % 3 == 2 else "block"
        dimension = gap + i / 2 + random.randint(2) / 4
        listed.append({"kind": kind, "dimension": dimension, "logs": max(random.randint(-2, 3), 0)})
    variances = 4.0 ** random.randint(-2, 2, (hypotheses, features))
    variances[0, -1] = 0  # a hypothesis may lack a feature
    return {"features": listed, "variances": variances.tolist()}


def _features(m: Context, v: Json, z: Real) -> Real:
    """The features at a point, as a matrix of one row."""
    row = []
    for feature in v["features"]:
        h = feature["dimension"]
        value = sl2_block(m, z, h) if feature["kind"] == "block" else z**h
        row.append(value * m.log(z) ** feature["logs"])
    return m.matrix([row])


def _posteriors(m: Context, v: Json, mistake: str = "") -> list[Posterior]:
    """One for each hypothesis. The data say that A c = r, up to noise of the variances N."""
    rows, targets, noises = [], [], []
    for z in v["crossing"]:
        weight = (z / (1 - z)) ** (2 * v["delta"])
        rows.append(_features(m, v, z) - weight * _features(m, v, 1 - z))
        targets.append(weight - 1)
        noises.append(0)
    for anchor in v["anchors"]:
        rows.append(_features(m, v, anchor["at"]))
        targets.append(anchor["G"] - 1)
        noises.append(anchor["noise"] if mistake == NOISE_AS_VARIANCE else anchor["noise"] ** 2)
    A, r, N = m.matrix([list(row) for row in rows]), m.matrix(targets), m.diag(noises)
    readouts = [_features(m, v, z) for z in v.get("at", [])]

    posteriors = []
    for variances in v["variances"]:
        V = m.diag(variances)
        K = A * V * A.T + N
        gain = V * A.T * K**-1
        mean, covariance = gain * r, V - gain * A * V
        log_evidence = -((r.T * K**-1 * r)[0] + m.log(m.det(2 * m.pi * K))) / 2
        means = [1 + (f * mean)[0] for f in readouts]
        posteriors.append(
            Posterior(log_evidence, means, [(f * covariance * f.T)[0] for f in readouts])
        )
    return posteriors


def _evidence(m: Context, v: Json, mistake: str = "") -> list[Real]:
    return [each.log_evidence for each in _posteriors(m, v, mistake)]


def _posterior(m: Context, v: Json, mistake: str = "") -> list[Real]:
    return [x for each in _posteriors(m, v, mistake) for x in each.means + each.variances]


def _average(m: Context, v: Json, mistake: str = "") -> list[Real]:
    posteriors = _posteriors(m, v)

    def averaged(values: list[Real], power: Real) -> Real:
        """With each hypothesis weighted by this power of its evidence."""
        shares = [m.exp(power * each.log_evidence) for each in posteriors]
        return m.fdot(shares, values) / m.fsum(shares)

    means, variances = [], []
    for i in range(len(v["at"])):
        mean = averaged([each.means[i] for each in posteriors], 1)
        variance = averaged([each.variances[i] for each in posteriors], v["caution"])
        scatter = averaged([(each.means[i] - mean) ** 2 for each in posteriors], v["caution"])
        means.append(mean)
        variances.append(variance if mistake == NO_SCATTER else variance + scatter)
    return means + variances
