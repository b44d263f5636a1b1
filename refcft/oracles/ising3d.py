"""The 3d Ising model (sections 8.3 and 11.4). Nothing here is exact, so each has an error estimate.

A field is named 's' (the spin) or 'e' (the energy).
"""

import csv
from functools import cache, lru_cache
from typing import NamedTuple

from refcft._base.files import DATA, read_text
from refcft._base.precision import Context, Real
from refcft.oracles.blocks import diagonal_block, radial_block, rho, sl2_block
from refcft.oracles.moduli import distances
from refcft.oracles.thermal import images

DELTA = {"s": "0.518148806", "e": "1.41262528"}  # (8.7)
COMPLETE_BELOW = 7  # we assume that the table lists every operator below this dimension
CHECKED_AT = "0.7"  # the z at which crossing measures what the table leaves out


class Exchange(NamedTuple):
    """A row of the table. `weight` multiplies the block that tends to z^dimension."""

    dimension: str
    spin: int
    weight: str


@cache
def ope_table(field: str) -> tuple[Exchange, ...]:
    """The known operators in the product of a field with itself."""
    rows = csv.DictReader(read_text(DATA / "published" / "ising3d_ope.csv").splitlines())
    chosen = (row for row in rows if row["correlator"] == 4 * field)
    return tuple(Exchange(row["dimension"], int(row["spin"]), row["a"]) for row in chosen)


def block_sum(m: Context, z: Real, field: str, zbar: Real | None = None) -> Real:
    """The operator product expansion, cut off at the end of the table."""
    total = m.one
    for dimension, spin, weight in ope_table(field):
        if zbar is None:
            block = diagonal_block(m, z, m.mpf(dimension), spin, 3)
        else:
            block = radial_block(m, z, zbar, m.mpf(dimension), spin, m.mpf(3))
        total += m.mpf(weight) * block
    return total


def block_sum_error(m: Context, z: Real, field: str, zbar: Real | None = None) -> Real:
    """The operators left out, plus 1e-4 of H for the five or six digits of the table's entries.

    What is left out is a positive sum of blocks k_h with h >= COMPLETE_BELOW, so toward z = 0 it
    falls at least as fast as the lowest of them. Crossing gives its size at z = CHECKED_AT.
    Off the line, no block is larger than it is on the line at the same |rho|.
    """
    on_line = _with_same_rho(m, z, zbar)
    left_out = _tail_weight(m, field) * sl2_block(m, on_line, COMPLETE_BELOW)
    return left_out + (block_sum(m, on_line, field) - 1) / 10**4


def four_point(m: Context, z: Real, field: str, zbar: Real | None = None) -> Real:
    """The sum at z or at its crossing image 1 - z, whichever converges better."""
    z, zbar, factor = _better_channel(m, z, field, zbar)
    return factor * block_sum(m, z, field, zbar)


def four_point_error(m: Context, z: Real, field: str, zbar: Real | None = None) -> Real:
    """The estimated error of `four_point`."""
    z, zbar, factor = _better_channel(m, z, field, zbar)
    return factor * block_sum_error(m, z, field, zbar)


def _better_channel(
    m: Context, z: Real, field: str, zbar: Real | None
) -> tuple[Real, Real | None, Real]:
    """The point or its image, whichever has the smaller |rho|, and G here over G there."""
    image = 1 - z, None if zbar is None else 1 - zbar
    here, there = _with_same_rho(m, z, zbar), _with_same_rho(m, *image)
    if min(here, there) > m.mpf(CHECKED_AT):
        raise ValueError(
            "the 3d Ising table is too short for this point: in both channels |rho| is larger "
            f"than at z = {CHECKED_AT}; use a point nearer to the line"
        )
    if here <= there:
        return z, zbar, m.one
    x, y = distances(m, z, zbar)
    return *image, (x / y) ** (2 * m.mpf(DELTA[field]))


def _with_same_rho(m: Context, z: Real, zbar: Real | None) -> Real:
    """The point of the line whose rho is the larger of |rho| and |rhobar|."""
    if zbar is None:
        return z
    size = max(abs(rho(m, z)), abs(rho(m, zbar)))
    return 4 * size / (1 + size) ** 2


@lru_cache(maxsize=8)
def _tail_weight(m: Context, field: str) -> Real:
    """The weight of one block k_COMPLETE_BELOW that would restore crossing at z = CHECKED_AT."""
    z = m.mpf(CHECKED_AT)
    return abs(four_point(m, z, field) - block_sum(m, z, field)) / sl2_block(m, z, COMPLETE_BELOW)


class Thermal(NamedTuple):
    """The data of a thermal comparison function.

    weights: the thermal OPE coefficient of each low operator, by its dimension.
    constant: kappa, which is added to g.
    monte_carlo: g(1/2) from a lattice simulation, as the paper quotes it.
    """

    weights: dict[str, str]
    constant: str
    monte_carlo: str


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
    power = 2 * m.mpf(DELTA[field])
    g = m.mpf(THERMAL[field].constant)
    for dimension, weight in THERMAL[field].weights.items():
        g += m.mpf(weight) * images(m, power - m.mpf(dimension), z)
    return z**power * g


def thermal_error(m: Context, z: Real, field: str) -> Real:
    """The distance from Monte Carlo at z = 1/2, as a constant in g, plus the rounding of a weight.

    That weight is the energy's, which is given to two decimals.
    """
    power, half = 2 * m.mpf(DELTA[field]), m.one / 2
    distance = abs(thermal(m, half, field) / half**power - m.mpf(THERMAL[field].monte_carlo))
    z, _, factor = _better_channel(m, z, field, None)
    return factor * (distance * z**power + z ** m.mpf(DELTA["e"]) / 200)


def thermal_one_operator(m: Context, z: Real, field: str) -> Real:
    """The identity and the energy alone, from which section 11.4 takes its anchor."""
    return 1 + m.mpf(THERMAL[field].weights[DELTA["e"]]) * z ** m.mpf(DELTA["e"])
