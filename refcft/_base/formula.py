"""Formulas written as text, such as '2 * z^2 * (log(z) - 1)'.

The text is parsed into a tree, and the tree is walked here: it is never run as code. Being text, a
formula can be typed on the command line, stored in a result folder and sent to a worker.
"""

import ast
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

import numpy as np

from refcft._base.inputs import rational
from refcft._base.precision import FLOAT_DIGITS, Context, NoConvergence, Real, mp

MAX_CHARACTERS = 600
MAX_EXPONENT = 10**6  # mpmath would labour without end over a tower such as 9^9^9^9
MAX_PARAMETER = 1000  # of a special function, for the same reason

ELEMENTARY = ("log", "exp", "sqrt", "sin", "cos")  # NumPy and mpmath both have these
SPECIAL = {"hyp2f1": 4, "polylog": 2, "gamma": 1, "zeta": 1, "ellipk": 1}  # with their arguments
OPERATORS: dict[type, Callable[..., Real]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


def evaluate(m: Context, text: str, values: Mapping[str, Real]) -> Real:
    """The value of a formula in the arithmetic `m`, which is an mpmath context or NumPy itself.

    values: what each name stands for. With NumPy, these may be arrays.

    >>> evaluate(np, "1 + z^2", {"z": np.array([0.5, 3.0])}).tolist()
    [1.25, 10.0]
    >>> print(evaluate(mp(25), "gamma(z)^2", {"z": Fraction(1, 2)}))
    3.141592653589793238462643
    """
    source, tree = _parse(text)
    convert = np.float64 if m is np else m.convert
    names = {"pi": m.pi, **values}

    def walk(node: ast.expr) -> Real:
        match node:
            case ast.Constant(int() | float()):
                as_typed = source[node.col_offset : node.end_col_offset]  # so that 0.1 is exact
                return convert(_number(as_typed))
            case ast.Name("zeta3"):
                return _special(m, "zeta", [3])
            case ast.Name(name) if name in names:
                value = names[name]
                return convert(value) if isinstance(value, Fraction) else +value
            case ast.BinOp(base, ast.Pow(), exponent):
                return walk(base) ** _at_most(m, walk(exponent), MAX_EXPONENT, "an exponent")
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                return OPERATORS[type(sign)](walk(left), walk(right))
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                return OPERATORS[type(sign)](walk(operand))
            case ast.Call(ast.Name("abs"), [argument], []):
                return abs(walk(argument))
            case ast.Call(ast.Name("log" | "sqrt" as name), [argument], []):
                return getattr(m, name)(walk(argument))
            case ast.Call(ast.Name(name), [argument], []) if name in ELEMENTARY:
                return getattr(m, name)(_at_most(m, walk(argument), MAX_EXPONENT, name))
            case ast.Call(ast.Name(name), arguments, []) if SPECIAL.get(name) == len(arguments):
                return _special(m, name, [walk(argument) for argument in arguments])
        raise ValueError(
            f"{ast.unparse(node)!r:.60} is not allowed in a formula; use numbers, + - * / ^, "
            f"{', '.join([*names, 'zeta3', 'abs', *ELEMENTARY])}, "
            "hyp2f1(a, b, c, x), polylog(n, x), gamma(x), zeta(s), ellipk(m)"
        )

    return walk(tree)


@lru_cache(maxsize=1024)
def _number(text: str) -> Fraction:
    """A number of a formula, unless it is too large to be a float."""
    number = rational(text)
    if abs(number) > 1e308:
        raise ValueError("a number in a formula is above 1e308; use a smaller one")
    return number


@lru_cache(maxsize=256)
def _parse(text: str) -> tuple[str, ast.expr]:
    """The text in Python's spelling, and its tree."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"a formula has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    source = text.lower().replace("^", "**").replace("\N{MINUS SIGN}", "-")
    source = " ".join(source.split())
    try:
        return source, ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, MemoryError):
        raise ValueError(
            f"{text!r:.60} is not a formula; write every product with *, as in 1 + 2*z^2*log(z)"
        ) from None


def _at_most(m: Context, x: Real, limit: int, role: str) -> Real:
    """x itself, unless it is so large that mpmath would hang. NumPy just overflows."""
    if m is not np and not abs(x) <= limit:
        raise ValueError(f"a formula gives {role} a size above {limit:,}; use a smaller one")
    return x


def _special(m: Context, name: str, arguments: list[Real]) -> Real:
    """A special function. It always comes from mpmath, as in the oracles.

    SciPy's would be quicker, but its hyp2f1 gives wrong digits at large parameters.
    """
    if m is np:
        return _special_on_arrays(name, arguments)
    *parameters, last = [m.convert(argument) for argument in arguments]
    for parameter in parameters:
        _at_most(m, parameter, MAX_PARAMETER, f"a parameter of {name}")
    _at_most(m, last, 10**15 if parameters else MAX_PARAMETER, name)
    if name == "polylog" and not m.isint(parameters[0]):  # mpmath loses digits at other orders
        raise ValueError("polylog(n, x) needs an integer n; use one")
    try:
        if name == "hyp2f1":
            return m.hyp2f1(*parameters, last, zeroprec=4 * m.prec)  # or a true zero never ends
        value = getattr(m, name)(*[int(order.real) for order in parameters], last)
    except (ValueError, ZeroDivisionError, NoConvergence):  # a pole
        return m.nan
    if name == "polylog" and m.im(last) == 0 and m.re(last) <= 1:
        return m.re(value)  # it is real there, but mpmath leaves an imaginary part of rounding
    return value


def _special_on_arrays(name: str, arguments: list[Real]) -> Real:
    m = mp(FLOAT_DIGITS)

    def at_one_point(*numbers: complex) -> complex:
        if not np.isfinite(numbers).all():
            return np.nan
        return complex(_special(m, name, list(numbers)))

    values = np.vectorize(at_one_point, otypes=[complex])(*arguments)
    if np.all(values.imag == 0):
        values = values.real
    return values[()]  # a number, if the arguments were numbers
