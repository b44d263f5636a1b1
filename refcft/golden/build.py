"""All the vectors, computed afresh. `make golden` runs this module to store them."""

from dataclasses import replace

from refcft._base.files import Json
from refcft.golden import blocks, correlators, field_theory, measures, spectral, training
from refcft.golden.question import Question
from refcft.golden.vector import GOLDEN, Vector, save, vectors

# The order of the files. Ports rely on their names, so a new stage goes at the end. Its name must
# not end with that of another, or a port that looks for '*-loss.json' would find two files.
STAGES = """
    activation forward prefactor loss gradient schedule adam trajectory
    blocks free minimal perturbative ising3d thermal circles smoothness window
    kernel cumulants couplings beta flow exponents

    activation-varied forward-varied prefactor-varied loss-varied gradient-varied
    schedule-varied adam-varied trajectory-varied
    free-varied thermal-varied circles-varied smoothness-varied window-varied
    kernel-varied cumulants-varied couplings-varied beta-varied flow-varied exponents-varied
    loss-coupled gradient-coupled blocks-general spectral
""".split()


def questions() -> list[Question]:
    """The question of every vector, in the order of the files."""
    modules = (training, blocks, correlators, measures, field_theory, spectral)
    unsorted = [question for module in modules for question in module.questions()]
    return sorted(unsorted, key=lambda question: STAGES.index(question.id.partition("/")[0]))


def rebuilt(stored: list[Vector]) -> list[Vector]:
    """Every vector, computed afresh. One that is stored already must agree, and keeps its output.

    So no release changes what an id means, even in a last digit that lies far within its tolerance.
    To drop or redefine a vector that was never released, delete its line from the file first.
    """
    fresh = {question.id: question.vector() for question in questions()}
    for old in stored:
        new = fresh.get(old.id)
        if new is None or _meaning(new) != _meaning(old) or not old.check(new.output):
            raise ArithmeticError(f"{old.id} is not what is stored; give a new vector a new id")
        fresh[old.id] = replace(new, output=old.output)
    return list(fresh.values())


def _meaning(vector: Vector) -> tuple[Json, float, float]:
    return vector.input, vector.rtol, vector.atol


if __name__ == "__main__":
    save(rebuilt(vectors()), GOLDEN)
