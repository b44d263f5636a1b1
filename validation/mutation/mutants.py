"""How many unforeseen mistakes do the golden vectors catch? `make mutation`.

A *mutant* is port.py with one small change: another operator, constant, comparison or
function, or a term left out. It is *caught* if it fails a vector. It is caught *at its stage* if
the first failure is in the family of stages that first uses the function that was changed.

A mutant that passes may still be right, as `x > 0` and `x >= 0` often are both. So it is run on
random inputs, and is *missed* only if it changes a result there. Each of those is printed.
"""

import argparse
import ast
import copy
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from refcft._base.files import Json
from refcft._base.streams import stream
from refcft._base.types import Array
from refcft.golden.answers import in_working_order
from refcft.golden.vector import Vector, vectors
from validation.mutation.inputs import Draws

PORT = Path(__file__).with_name("port.py")
NOT_MUTATED = ("answer", "_converted", "_like", "_count")  # they hold no formula
BEYOND_FLOAT32 = 1e-3  # a change that ten thousand roundings of float32 would not make

OTHER_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.Add],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
CONFUSABLE = (
    "sin cos, sinh cosh, arcsin arccos, min max, minimum maximum, sum mean, exp expm1, log log1p, "
    "erf erfc, gamma gammaln, real imag, cumprod cumsum, ones_like zeros_like"
)
OTHER_FUNCTION = {
    name: other
    for pair in map(str.split, CONFUSABLE.split(","))
    for name, other in (pair, reversed(pair))
}
DROPPABLE = ("abs", "sqrt", "sign", "clip", "tanh", "max", "min", "maximum", "sort")

AT_ITS_STAGE, LATER, CRASHED = "caught at its stage", "caught at a later stage", "crashed"
MISSED, HARMLESS = "missed", "changes no result"


class Mutant(NamedTuple):
    """A function of the port, with one of its nodes replaced."""

    function: ast.FunctionDef
    old: ast.AST
    new: ast.AST

    def __str__(self) -> str:
        line = getattr(self.old, "lineno", "")
        change = f"{ast.unparse(self.old):.70}  ->  {ast.unparse(self.new):.70}"
        return f"{self.function.name}, line {line}: {change}"

    def code(self) -> CodeType:
        """The compiled body of the changed function."""
        # `deepcopy` takes what its second argument holds for an object as that object's copy.
        changed = copy.deepcopy(self.function, {id(self.old): self.new})
        module = ast.fix_missing_locations(ast.Module([changed], []))
        constants = compile(module, PORT, "exec").co_consts
        return next(each for each in constants if getattr(each, "co_name", "") == changed.name)


def mutants() -> list[Mutant]:
    """Every mutant of the port, in the order of its source."""
    functions = [node for node in _syntax().body if isinstance(node, ast.FunctionDef)]
    return [
        Mutant(function, old, new)
        for function in functions
        if function.name not in NOT_MUTATED
        for statement in function.body
        for old in ast.walk(statement)
        for new in _replacements(old)
    ]


@cache
def _syntax() -> ast.Module:
    return ast.parse(PORT.read_text(encoding="utf-8"))


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    """The ways to get one node of the syntax tree wrong."""
    if isinstance(node, ast.BinOp):
        for operator in OTHER_OPERATORS.get(type(node.op), []):
            yield ast.BinOp(node.left, operator(), node.right)
        yield node.left
        if isinstance(node.op, ast.Add | ast.Mult):
            yield node.right
    elif isinstance(node, ast.AugAssign):
        for operator in OTHER_OPERATORS[type(node.op)]:
            yield ast.AugAssign(node.target, operator(), node.value)
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Compare):
        for operator in OTHER_OPERATORS.get(type(node.ops[0]), []):
            yield ast.Compare(node.left, [operator()], node.comparators)
    elif isinstance(node, ast.Constant):
        yield from map(ast.Constant, _other_constants(node.value))
    elif isinstance(node, ast.Call):
        yield from _other_calls(node)
    elif isinstance(node, ast.Subscript) and ast.unparse(node.value) == "v":
        yield from _other_inputs(node)


def _other_constants(value: Any) -> list[Any]:
    if isinstance(value, bool | str) or value in (None, ...):
        return []
    if isinstance(value, int):
        return [value + 1, value - 1]
    return [2 * value, 1.001 * value]


def _other_calls(call: ast.Call) -> Iterator[ast.AST]:
    owner, dot, name = ast.unparse(call.func).rpartition(".")
    if name in OTHER_FUNCTION:
        other = ast.parse(owner + dot + OTHER_FUNCTION[name], mode="eval").body
        yield ast.Call(other, call.args, call.keywords)
    if name in DROPPABLE and call.args:
        yield call.args[0]


def _other_inputs(read: ast.Subscript) -> Iterator[ast.AST]:
    """An input that has lost its sign, or that is ignored."""
    if ast.unparse(read.slice).strip("'") in _number_keys():
        yield ast.Call(ast.Name("abs", ast.Load()), [read], [])
        yield from map(ast.Constant, (0, 1))


@cache
def _number_keys() -> set[str]:
    inputs = [item for vector in vectors() for item in vector.input.items()]
    return {key for key, value in inputs if isinstance(value, int | float)}


class Trial:
    """Judges mutants of a private copy of the port.

    known: the vectors that are to catch them.
    precision: 'single' runs each mutant in float32, and grades it so.
    random_inputs: for each family, on which a mutant that passes is tried. There is at least one
        for each vector.
    """

    def __init__(
        self, known: list[Vector], precision: str = "double", random_inputs: int = 100
    ) -> None:
        self.precision, self.random_inputs = precision, random_inputs
        self.port: dict[str, Any] = {"__file__": str(PORT), "__name__": "mutated_port"}
        exec(compile(_syntax(), PORT, "exec"), self.port)
        self.vectors = [v for stage in in_working_order(known).values() for v in stage]
        self.calls = {vector.id: self._functions_called(vector) for vector in self.vectors}
        self._random_questions = cache(self._draw_questions)

    def outcome(self, mutant: Mutant) -> str:
        """One of AT_ITS_STAGE, LATER, CRASHED, MISSED and HARMLESS."""
        users = [v for v in self.vectors if mutant.function.name in self.calls[v.id]]
        dtype = np.float32 if self.precision == "single" else np.float64
        with self._planted(mutant):
            for vector in users:
                answer = self._answer(vector.id, vector.input, dtype)
                if answer is None:
                    return CRASHED
                if not vector.check(answer, self.precision):
                    return AT_ITS_STAGE if vector.family == users[0].family else LATER

        for family in dict.fromkeys(vector.family for vector in users):
            questions = self._random_questions(family)
            with self._planted(mutant):
                for id, inputs, right, allowed in questions:
                    answer = self._answer(id, inputs, np.float64)
                    if answer is None or answer.shape != right.shape:
                        return MISSED
                    if not np.all(abs(answer - right) <= allowed):
                        return MISSED
        return HARMLESS

    @contextmanager
    def _planted(self, mutant: Mutant) -> Iterator[None]:
        function = self.port[mutant.function.name]
        original = function.__code__
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            function.__code__ = mutant.code()
            try:
                yield
            finally:
                function.__code__ = original

    def _answer(self, id: str, inputs: Json, dtype: type) -> Array | None:
        try:
            return self.port["answer"](id, inputs, dtype)
        except Exception:  # a mutant may fail in any way
            return None

    def _functions_called(self, vector: Vector) -> set[str]:
        names = set()

        def note(frame: FrameType, event: str, argument: object) -> None:
            if frame.f_globals is self.port:
                names.add(frame.f_code.co_name)

        earlier = sys.gettrace()
        sys.settrace(note)
        try:
            self.port["answer"](vector.id, vector.input)
        finally:
            sys.settrace(earlier)
        return names

    def _draw_questions(self, family: str) -> list[tuple[str, Json, Array, Array]]:
        """Random inputs, each with the right answer and the change that would count."""
        examples = [vector for vector in vectors() if vector.family == family]
        rtol = max(vector.rtol for vector in examples)
        if self.precision == "single":
            rtol = BEYOND_FLOAT32
        draws, questions = Draws(seed=0), []
        for i in range(max(self.random_inputs, len(examples))):
            example = examples[i % len(examples)]
            inputs = draws.like(example.id, example.input)
            right = self.port["answer"](example.id, inputs)
            # An entry that is small by chance is no more accurate for that.
            allowed = rtol * (abs(right) + 1e-3 * abs(right).max()) + 1e-14
            questions.append((example.id, inputs, right, allowed))
        return questions


def sample(count: int, seed: int = 0) -> list[Mutant]:
    """So many of the mutants, drawn at random."""
    everything = mutants()
    return [everything[i] for i in sorted(stream(seed).permutation(len(everything))[:count])]


def shares(counts: Counter[str]) -> tuple[float, float]:
    """The shares that are caught, and caught at their stage, of the mutants with a wrong result.

    Those that crash are left out, since no vectors are needed to find them.
    """
    wrong = counts[AT_ITS_STAGE] + counts[LATER] + counts[MISSED]
    return (counts[AT_ITS_STAGE] + counts[LATER]) / wrong, counts[AT_ITS_STAGE] / wrong


def main() -> int:
    """Judge the mutants, and print each that is not caught at its stage. Status 1 is below 98%."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--precision", choices=("double", "single"), default="double")
    parser.add_argument("--stages", nargs="+", default="all", help="the stages that may catch them")
    parser.add_argument("--sample", type=int, help="judge only so many, drawn at random")
    parser.add_argument("--harmless", action="store_true", help="print those that change nothing")
    args = parser.parse_args()

    trial = Trial(vectors(stages=args.stages, precision=args.precision), args.precision)
    used = set().union(*trial.calls.values())
    counts: Counter[str] = Counter()
    for mutant in sample(args.sample) if args.sample else mutants():
        if mutant.function.name in used:
            outcome = trial.outcome(mutant)
            counts[outcome] += 1
            if outcome in (MISSED, LATER) or (outcome == HARMLESS and args.harmless):
                print(f"{outcome}: {mutant}", flush=True)

    caught, at_stage = shares(counts)
    print(f"{counts.total()} mutants:", ", ".join(f"{n} {name}" for name, n in counts.items()))
    print(f"Of those with a wrong result, {caught:.2%} are caught, {at_stage:.2%} at their stage.")
    return int(caught < 0.98)


if __name__ == "__main__":
    sys.exit(main())
