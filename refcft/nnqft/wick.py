"""The combinatorics of a field whose odd correlators vanish.

The legs of a correlator are a sorted tuple of point indices: (0, 0, 2, 5) stands for the product
f(x_0)^2 f(x_2) f(x_5). A polynomial in the field maps legs to coefficients. Everything follows from
one rule, which sorts the terms of a correlator by the connected piece that holds its first leg:

    moment(legs) = sum over even pieces with the first leg of cumulant(piece) moment(rest).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import combinations, combinations_with_replacement
from math import prod

from refcft._base.precision import Real

Legs = tuple[int, ...]
Correlator = Callable[[Legs], Real]  # its values may be of any arithmetic
Polynomial = dict[Legs, Real]


def multisets(points: int, n: int) -> list[Legs]:
    """All ways to put n legs on the points: 21, 126 and 462 for six points and n = 2, 4 and 6."""
    return list(combinations_with_replacement(range(points), n))


def count_pairings(n: int) -> int:
    """(n - 1)!!, which is also the n-th moment of a standard normal variable for even n."""
    return prod(range(1, n, 2))


def splits(legs: Legs, sizes: Iterable[int]) -> Iterator[tuple[Legs, Legs]]:
    """Every way to take a piece with one of these sizes from the legs, as (piece, rest)."""
    for size in sizes:
        if size <= len(legs):
            # The complements of the pieces come in the reverse of lexicographic order.
            rests = list(combinations(legs, len(legs) - size))
            yield from zip(combinations(legs, size), reversed(rests), strict=True)


def even_partitions(legs: Legs) -> Iterator[list[Legs]]:
    """Every way to divide the legs into pieces of even size."""
    if not legs:
        yield []
    for others, rest in splits(legs[1:], range(1, len(legs), 2)):
        for pieces in even_partitions(rest):
            yield [legs[:1] + others, *pieces]


@lru_cache(maxsize=4096)
def _first_pieces(legs: Legs, largest: int) -> Counter[tuple[Legs, Legs]]:
    """(piece, rest) for the even pieces with the first leg, and how often each one occurs."""
    others = splits(legs[1:], range(1, largest, 2))
    return Counter((legs[:1] + piece, rest) for piece, rest in others)


def _rule(cumulant: Correlator, moment: Correlator, legs: Legs, largest: int) -> Real:
    """The sum in the rule above, over pieces of at most `largest` legs."""
    total = 0
    for (piece, rest), count in _first_pieces(legs, largest).items():
        total += count * cumulant(piece) * moment(rest)
    return total


def moments_from(cumulant: Correlator, largest: int | None = None) -> Correlator:
    """Full correlators from connected ones, which vanish beyond `largest` legs."""

    @cache
    def moment(legs: Legs) -> Real:
        if not legs:
            return 1
        return _rule(cumulant, moment, legs, largest or len(legs))

    return moment


def cumulants_from(moment: Correlator) -> Correlator:
    """Connected correlators from full ones: the rule, solved for its last term."""

    @cache
    def cumulant(legs: Legs) -> Real:
        return moment(legs) - _rule(cumulant, moment, legs, len(legs) - 2)

    return cumulant


def wick_sum(kernel: Correlator) -> Correlator:
    """The correlators G0 of the Gaussian field: the sum over pairings of products of kernels."""
    return moments_from(kernel, largest=2)


def wick_ordering(cumulant: Correlator, largest: int | None) -> Callable[[Legs], Polynomial]:
    """From legs to their product less its contractions: the pieces of up to `largest` legs.

    With largest = 2 this is the usual Wick ordering. The mean of the polynomial then keeps the
    terms in which no piece is a pair. For 4 and 6 legs that leaves only the connected function,
    which can thus be sampled without bias.

    With largest = None every piece is taken out. The coefficient of each product is then the
    derivative of the connected function by that moment, which is what propagates an error.
    """
    contractions = moments_from(lambda piece: -cumulant(piece), largest)

    def ordered(legs: Legs) -> Polynomial:
        polynomial: Polynomial = defaultdict(int)
        for kept, contracted in splits(legs, range(0, len(legs) + 1, 2)):
            polynomial[kept] += contractions(contracted)
        return dict(polynomial)

    return ordered


def variance(polynomial: Polynomial, moment: Correlator) -> Real:
    """The variance of a polynomial in the field, from moments of twice its degree."""
    terms = [(legs, factor) for legs, factor in polynomial.items() if legs]
    total = 0
    for one, a in terms:
        for other, b in terms:
            together = tuple(sorted(one + other))
            total += (moment(together) - moment(one) * moment(other)) * a * b
    return total
