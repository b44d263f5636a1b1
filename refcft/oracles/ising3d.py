"""The 3d Ising model (sections 8.3 and 11.4). Nothing here is exact, so each has an error estimate.

A field is named 's' (the spin) or 'e' (the energy).
"""

import csv
from functools import cache, lru_cache
from typing import NamedTuple

from refcft._base.files import DATA, read_text
from refcft._base.precision import Context, Real
from refcft.oracles.blocks import diagonal_block, sl2_block
from refcft.oracles.thermal import images

DELTA = {"s": "0.518148806", "e": "1.41262528"}  # (8.7)
COMPLETE_BELOW = 7  # we assume that the table lists every operator below this dimension


class Exchange(NamedTuple):
    dimension: str
    spin: int
    weight: str  # of the block that tends to z^dimension


@cache
def ope_table(field: str) -> tuple[Exchange, ...]:
    rows = csv.DictReader(read_text(DATA / "published" / "ising3d_ope.csv").splitlines())
    chosen = (row for row in rows if row["correlator"] == 4 * field)
    return tuple(Exchange(row["dimension"], int(row["spin"]), row["a"]) for row in chosen)


def block_sum(m: Context, z: Real, field: str) -> Real:
    """The operator product expansion, cut off at the end of the table."""
    return 1 + m.fsum(
        m.mpf(weight) * diagonal_block(m, z, m.mpf(dimension), spin, 3)
        for dimension, spin, weight in ope_table(field)
    )


def four_point(m: Context, z: Real, field: str) -> Real:
    """The sum where it converges best, z <= 1/2, and its crossing image above."""
    near, factor = _nearer_half(m, z, field)
    return factor * block_sum(m, near, field)


def four_point_error(m: Context, z: Real, field: str) -> Real:
    """The operators left out, plus 1e-4 of H for the five or six digits of the table's entries.

    What is left out is a positive sum of blocks k_h with h >= COMPLETE_BELOW, so toward z = 0 it
    falls at least as fast as the lowest of them. Crossing gives its size at z = 0.7.
    """
    near, factor = _nearer_half(m, z, field)
    left_out = _tail_weight(m, field) * sl2_block(m, near, COMPLETE_BELOW)
    return factor * (left_out + (block_sum(m, near, field) - 1) / 10**4)


def _nearer_half(m: Context, z: Real, field: str) -> tuple[Real, Real]:
    return (z, 1) if 2 * z <= 1 else (1 - z, (z / (1 - z)) ** (2 * m.mpf(DELTA[field])))


@lru_cache(maxsize=8)
def _tail_weight(m: Context, field: str) -> Real:
    z = m.mpf(7) / 10
    return abs(four_point(m, z, field) - block_sum(m, z, field)) / sl2_block(m, z, COMPLETE_BELOW)


class Thermal(NamedTuple):
    weights: dict[str, str]  # by the dimension of the exchanged operator
    constant: str
    monte_carlo: str  # g(1/2)


THERMAL = {  # (11.21), (11.22), and sections 11.4.2 and 11.4.3
    "s": Thermal(
        {"0": "1", DELTA["e"]: "0.75", "3": "1.97", "3.82951": "0.19"},
        "-55.872165883552114",
        "3.312",
    ),
    "e": Thermal({"0": "1", DELTA["e"]: "1.09", "3": "5.37"}, "1.81", "16.379"),
}


def thermal(m: Context, z: Real, field: str) -> Real:
    """(11.19), and (11.20) with its index corrected: a sum over images for each low operator."""
    s, (weights, constant, _) = 2 * m.mpf(DELTA[field]), THERMAL[field]
    g = m.fsum(m.mpf(a) * images(m, s - m.mpf(dimension), z) for dimension, a in weights.items())
    return z**s * (g + m.mpf(constant))


def thermal_error(m: Context, z: Real, field: str) -> Real:
    """The distance from Monte Carlo at z = 1/2, as a constant in g, plus the last digit of a_e."""
    s, half = 2 * m.mpf(DELTA[field]), m.one / 2
    distance = abs(thermal(m, half, field) / half**s - m.mpf(THERMAL[field].monte_carlo))
    near, factor = _nearer_half(m, z, field)
    return factor * (distance * near**s + near ** m.mpf(DELTA["e"]) / 200)


def thermal_one_operator(m: Context, z: Real, field: str) -> Real:
    """The identity and the energy alone, from which section 11.4 takes its anchor."""
    return 1 + m.mpf(THERMAL[field].weights[DELTA["e"]]) * z ** m.mpf(DELTA["e"])
