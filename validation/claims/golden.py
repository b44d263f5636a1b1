"""The checks for other people's code: that they are right, and that they catch mistakes."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from refcft._base.files import plain
from refcft.golden.answers import grade
from refcft.golden.build import questions
from refcft.golden.ensemble import compare, stored_ensemble
from refcft.golden.vector import Vector, vectors
from validation.claims import Claim
from validation.mutation import mutants, port, training

MUTANTS = 120


def claims() -> Iterator[Claim]:
    """The rows of this group."""
    stored = vectors()
    yield _rebuilt(stored)
    yield _plain_port(stored, "double", np.float64)
    yield _plain_port(stored, "single", np.float32)
    yield _mutants(stored)
    yield _trainings()


def _rebuilt(stored: list[Vector]) -> Claim:
    asked = questions()
    verdict = grade({each.id: each.output() for each in asked}, stored, require="all")
    same_inputs = [(v.id, v.input) for v in stored] == [(q.id, plain(q.input)) for q in asked]
    return Claim(
        "ours",
        "Today's code gives every golden vector's stored input and output",
        f"{len(stored)} stored vectors",
        f"{sum(map(bool, verdict.checks))} of {len(verdict.checks)} stages agree",
        "each vector's own; the inputs exactly",
        verdict.passed and same_inputs,
        code="refcft/golden/build.py",
        test="test_the_product_passes_vectors_that_it_did_not_compute",
    )


def _plain_port(stored: list[Vector], precision: str, dtype: type) -> Claim:
    answers = {v.id: port.answer(v.id, v.input, dtype) for v in vectors(precision=precision)}
    verdict = grade(answers, stored, precision, require="all")
    return Claim(
        "ours",
        f"A plain port that uses no refcft, given {dtype.__name__} inputs, passes every stage in "
        f"{precision} precision",
        f"{len(answers)} vectors",
        f"{sum(map(bool, verdict.checks))} of {len(verdict.checks)} stages pass",
        "each vector's own",
        verdict.passed,
        code="validation/mutation/port.py",
        test="test_a_plain_port_passes_every_stage",
    )


def _mutants(stored: list[Vector]) -> Claim:
    trial = mutants.Trial(stored, random_inputs=15)
    counts = Counter(map(trial.outcome, mutants.sample(MUTANTS)))
    caught, at_stage = mutants.shares(counts)
    return Claim(
        "ours",
        "The vectors catch 98% of a random sample of the mutants of that port with a wrong result",
        "",
        f"{caught:.1%}, and {at_stage:.1%} at their own stage. Of {MUTANTS} drawn, "
        f"{counts[mutants.CRASHED]} crash and {counts[mutants.HARMLESS]} change no result "
        "on 15 or more random inputs",
        "98%, the aim that was set beforehand",
        caught >= 0.98,
        code="validation/mutation/mutants.py",
        test="test_random_mutants_are_caught",
    )


def _trainings() -> Claim:
    boson, samples = training.BOSON, training.samples()
    ours = stored_ensemble(boson)
    passed = {name: compare(runs, boson, ours).passed for name, runs in samples.items()}
    return Claim(
        "ours",
        f"Against our ensemble of the boson, {training.SAMPLE_RUNS} stored runs from "
        "other seeds pass, and as many with an anchor weight of 1, or with tanh, fail",
        "",
        "; ".join(f"{name}: {'passes' if ok else 'fails'}" for name, ok in passed.items()),
        "a false-alarm rate of 1%",
        passed["right"] and not passed["anchor weight 1"] and not passed["tanh"],
        stored=True,
        hindsight=True,  # the test at the anchor was designed on such runs
        code="refcft/golden/ensemble.py",
        test="test_a_wrong_setting_is_caught",
    )
