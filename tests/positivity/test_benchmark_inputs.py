"""The benchmark's correlators, and the 3d Ising inputs, are what they are said to be."""

from fractions import Fraction

import pytest

from refcft._base.precision import mp
from refcft.oracles.blocks import block_3d, sl2_block
from validation.claims.positivity import descendants
from validation.unitary import CORRELATORS


@pytest.mark.parametrize("name", CORRELATORS)
def test_correlator_obeys_crossing_and_has_its_gap(name):
    (delta, gap, G), m = CORRELATORS[name], mp(250)
    z, small = m.mpf(2) / 5, m.mpf("1e-20")
    assert abs(G(m, z) / G(m, 1 - z) / (z / (1 - z)) ** m.convert(2 * delta) - 1) < 1e-240
    power = m.log((G(m, small / 2) - 1) / (G(m, small) - 1), 0.5)
    assert abs(power - m.convert(gap)) < 1e-3  # the next power is at least 1/5 higher


@pytest.mark.parametrize("dimension, spin", [("1.412625", 0), ("3", 2), ("5.02267", 4)])
def test_descendants_are_positive_and_add_up_to_the_3d_block(dimension, spin):
    c, m = descendants(Fraction(dimension), spin, 4), mp(30)
    z, h = m.mpf("0.1"), m.mpf(dimension)
    total = sum(m.convert(x) * sl2_block(m, z, h + 2 * n) for n, x in enumerate(c))
    assert min(c) > 0
    assert 0 < 1 - total / block_3d(m, z, h, spin) < c[-1] * z**8  # the next, smaller, term
