"""The tester is tested: mistakes are planted in the plain port, by name and at random."""

from collections import Counter

import numpy as np
import pytest
import scipy.special

import refcft
from refcft.golden import blocks, correlators, field_theory, measures, reference, spectral
from refcft.golden.answers import grade, in_working_order
from validation.mutation import mutants

VECTORS = refcft.vectors()
SOURCE = mutants.PORT.read_text(encoding="utf-8")

TANH_FORM = "np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))"
GELU_SLOPE = "(1 + special.erf(x / math.sqrt(2))) / 2 + x * np.exp("
EPSILON = "1e-8 / math.sqrt(1 - 0.999 ** v['t'])"

# The family that must fail first, the cause that it must name, and the changes to the source.
MISTAKES = {
    "tanh form": (
        "activation",
        reference.TANH_GELU,
        "return x / 2 * (1 + special.erf(x / math.sqrt(2)))",
        f"return x / 2 * (1 + {TANH_FORM})",
        GELU_SLOPE,
        "activate(name, x + 1e-20j).imag * 1e20 + 0 * np.exp(",
    ),
    "transposed": ("forward", reference.TRANSPOSED, ".reshape(m, n)", ".reshape(n, m).T"),
    "cosine first": (
        "forward",
        reference.COSINE_FIRST,
        "(np.sin(angle), np.cos(angle))",
        "(np.cos(angle), np.sin(angle))",
    ),
    "floor": (
        "prefactor",
        reference.FLOOR,
        '(z / (1 - z)) ** (2 * v["delta"])]',
        'z ** (2 * v["delta"]) / max((1 - z) ** (2 * v["delta"]), 1e-8)]',
    ),
    "summed": ("loss", reference.SUMMED, 'crossing / len(v["grid"])', "crossing"),
    "no one": ("loss", reference.NO_ONE, "(A - B) / (1 + abs(A)", "(A - B) / (abs(A)"),
    "averaged": (
        "loss",
        reference.AVERAGED,
        'crossing / len(v["grid"])',
        "crossing / len(list(equations(v)))",
    ),
    "matrix transposed": (
        "loss",
        reference.SWAPPED,
        'row["weight"][i]',
        '[line[i] for line in row["weight"]]',
    ),
    "detached": ("gradient", reference.DETACHED, "ratio * np.sign(", "0 * np.sign("),
    "one step early": ("schedule", reference.OFF_BY_ONE, '(v["t"] - 1) //', 'v["t"] //'),
    "no minimum": ("schedule", reference.NO_MINIMUM, 'v["min_learning_rate"]', "0"),
    "no decay": ("adam", reference.NO_DECAY, ' + v["weight_decay"] * v["w"]', ""),
    "decoupled": (
        "adam",
        reference.DECOUPLED,
        ' + v["weight_decay"] * v["w"]',
        "",
        "+ 1e-8), first",
        '+ 1e-8) - v["rate"] * v["weight_decay"] * v["w"], first',
    ),
    "early epsilon": ("adam", reference.EARLY_EPSILON, "+ 1e-8)", f"+ {EPSILON})"),
    "loss after": (
        "trajectory",
        reference.LOSS_AFTER,
        "    return losses",
        '    return losses[1:] + [loss(v | {"weights": w})]',
    ),
    "four to the h": ("blocks", blocks.FOUR_TO_H, "(4 * r) ** h", "r ** h"),
    "chiral": (
        "free",
        correlators.CHIRAL,
        "1 + z ** (2 * delta) + (z / (1 - z)) ** (2 * delta)",
        "1 + z**delta + (z / (1 - z)) ** delta",
    ),
    "printed bubble": (
        "perturbative",
        correlators.PRINTED_BUBBLE,
        "B -= 2 * y**2",
        "B -= 30 * y**2",
    ),
    "whole a_0": ("smoothness", measures.WHOLE_A0, "np.append(first,", "np.append(2 * first,"),
    "variance": (
        "kernel",
        field_theory.VARIANCE,
        'v["sigma_b"] ** 2 + v["sigma_w"]',
        'v["sigma_b"] + v["sigma_w"]',
    ),
    "factorials": (
        "couplings",
        field_theory.FACTORIALS,
        "return [u4, 15 *",
        "return [u4 / 24, 15 / 720 *",
    ),
    "goldstone eta": (
        "beta",
        field_theory.OTHER_ETA,
        "(3 * l2 + 2 * kappa * l3) ** 2 / (1 + 2 * kappa * l2) ** 4",
        "2 * l2**2 / (1 + 2 * kappa * l2) ** 2",
    ),
    "noise": ("spectral", spectral.NOISE_AS_VARIANCE, '["noise"] ** 2', '["noise"]'),
    "no scatter": ("spectral", spectral.NO_SCATTER, " + (means - mean) ** 2", ""),
}
# These five pass every vector of the first release.
UNSEEN = {
    "k_from ignored": ("flow", field_theory.FROM_ZERO, 'v["k_from"]', "0"),
    "stepped upward": ("flow", "", '(v["k_to"] - v["k_from"])', 'abs(v["k_to"] - v["k_from"])'),
    "|cos|": ("kernel", "", "np.clip(xy /", "np.clip(abs(xy) /"),
    "unclamped": (
        "kernel",
        field_theory.UNCLAMPED,
        "np.clip(xy / np.sqrt(xx * yy), -1, 1)",
        "xy / np.sqrt(xx * yy)",
    ),
    "power of N": (
        "cumulants",
        "",
        'v["width"] ** (len(v["at"]) // 2 - 1)',
        '(v["width"] * 10 ** (len(v["at"]) // 2 - 2))',
    ),
}


def verdict_on(family, changes):
    source = SOURCE
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    port = {"__file__": str(mutants.PORT), "__name__": "port"}
    exec(source, port)
    # The slow stages are run only if the mistake is theirs.
    families = {"activation", "forward", "prefactor", "loss", "schedule", "adam", "kernel", family}
    with np.errstate(all="ignore"):
        answers = {v.id: port["answer"](v.id, v.input) for v in VECTORS if v.family in families}
    return grade(answers, VECTORS)


@pytest.mark.parametrize("name", MISTAKES | UNSEEN)
def test_a_known_mistake_is_caught_at_its_stage_and_named(name):
    family, cause, *changes = (MISTAKES | UNSEEN)[name]
    failures = [check for check in verdict_on(family, changes).checks if not check]
    assert failures[0].name.split("-")[0] == family
    causes = {each.cause for each in failures if each.name.startswith(family)}
    assert cause in causes and causes <= {cause, ""}
    assert name not in UNSEEN or failures[0].name == f"{family}-varied"


def test_scipys_hypergeometric_function_is_suspected():
    [vector] = [v for v in VECTORS if v.id == "blocks/sl2/40.0/0.90625"]
    result = vector.check(0.90625**40 * scipy.special.hyp2f1(40, 40, 80, 0.90625))
    assert result or "hyp2f1" in result.cause  # a later SciPy may be right
    assert "hyp2f1" in vector.check(-1.0).cause


def test_random_mutants_are_caught():
    """A sample of the cheap stages. `make mutation` judges them all."""
    stages = [
        s for s in in_working_order(VECTORS) if s.startswith(("activ", "forw", "adam", "beta"))
    ]
    trial = mutants.Trial(refcft.vectors(stages=stages))
    used = set().union(*trial.calls.values())
    chosen = [each for each in mutants.sample(600) if each.function.name in used]
    counts = Counter(map(trial.outcome, chosen))
    assert counts[mutants.AT_ITS_STAGE] > 60 and not counts[mutants.MISSED]


def test_the_measurement_sees_a_mutant_that_the_vectors_miss():
    def outcome(stages, change):
        [mutant, *_] = [each for each in mutants.mutants() if change in str(each)]
        return mutants.Trial(refcft.vectors(stages=stages)).outcome(mutant)

    assert outcome("flow", "v['k_from']  ->  0") == mutants.MISSED
    assert outcome("flow-varied", "v['k_from']  ->  0") == mutants.AT_ITS_STAGE
    assert outcome("schedule", "abs(v['gamma'])") == mutants.HARMLESS
