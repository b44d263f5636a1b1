"""Against a separate implementation, whose numbers hold ten digits, and the authors' code."""

import numpy as np
import pytest
from scipy.optimize import brentq

from refcft import nnqft
from refcft._base.files import DATA, read_json
from refcft.nnqft import Network, wick
from refcft.nnqft.correlators import Correlators
from refcft.nnqft.couplings import TreeMatching
from refcft.nnqft.estimators import plain_polynomial, true_deviation
from refcft.nnqft.experiments import usual_points
from refcft.nnqft.networks import PAPER_POINTS, read_points

VALUES = read_json(DATA / "reference" / "nnqft_moments.json")
AUTHORS = read_json(DATA / "published" / "nnqft_authors.json")


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


def log_u4(sigma_w):
    table = TreeMatching(Correlators(Network("gauss", 1, sigma_w), read_points(PAPER_POINTS)))
    return np.log(-np.mean(table.each(4)))


@pytest.mark.parametrize("row", VALUES["correlators"], ids=lambda row: row["net"])
def test_correlators(row):
    network, x = Network(row["net"], 10, row["sw"], row["sb"]), row["x"]
    assert nnqft.connected(network, x[:2]) == close(row["K_W_01"] + row["sb"] ** 2)
    assert nnqft.connected(network, x) * 10 ** (len(x) // 2 - 1) == close(row["c"])
    assert nnqft.correlator(network, x) == close(row["G_N10"])
    assert nnqft.free_correlator(network, x) == close(row["G0"])
    assert float(Correlators(network, read_points(x)).neuron.moment(tuple(range(len(x))))) == close(
        row["M"]
    )


@pytest.mark.parametrize("net", VALUES["mean_deviation"])
def test_mean_deviations(net):
    row = VALUES["mean_deviation"][net]
    theory = Correlators(Network(net, 3, 1, row["sb"]), read_points(usual_points(Network(net))))
    full, free = wick.moments_from(theory.connected), wick.wick_sum(theory.connected)
    m4, m6 = (np.mean([full(b) / free(b) - 1 for b in wick.multisets(6, n)]) for n in (4, 6))
    assert [float(m4), float(m6)] == close([row["A4"] / 3, row["A6"] / 3 + row["B6"] / 9])


def test_vertex_integrals():
    row = VALUES["vertex_integrals"]
    table, six = (
        TreeMatching(Correlators(Network(sigma_w=row["sw"]), read_points(row["x"]))),
        (*range(6),),
    )
    ours = [table.contact(six[:4]), table.contact(six), table.tree(six) * table.contact(six)]
    assert list(map(float, ours)) == close([row["J4"], row["J6"], row["T6"]])


def test_couplings_on_the_papers_points():
    row, network = VALUES["couplings_gauss"], Network(width=1)
    u4, u6, u4_spread, u6_spread = nnqft.mean_couplings(network, PAPER_POINTS)
    assert [u4, u4_spread, u6, u6_spread] == close(row["N_u4"] + row["N2_u6"])
    for shift, value in row["N_u4_points_shifted_by"].items():
        assert nnqft.mean_couplings(network, [x + float(shift) for x in PAPER_POINTS]).u4 == close(
            value
        )


@pytest.mark.parametrize("row", VALUES["couplings_origin"])
def test_couplings_at_the_origin(row):
    network, origin = Network("gauss", 1, row["sw"], row["sb"]), [[0] * row["d"]]
    ours = [nnqft.coupling(network, origin * n) for n in (4, 6)]
    assert ours == close([row["N_u4"], row["N2_u6"]])


def test_where_u6_changes_sign():
    def root(dim):
        return brentq(lambda sigma_b: nnqft.canonical_couplings(dim, 1, 1, sigma_b)[2], 0.1, 1)

    assert [root(1), root(2), root(3)] == close(VALUES["u6_sign_change"])


@pytest.mark.parametrize("net", ["erf", "relu"])
@pytest.mark.parametrize(("sigma_w", "cutoff"), [(1, 50), (2, 50), (1, 100)])
def test_couplings_with_a_cutoff(net, sigma_w, cutoff):
    row = VALUES["active_other_nets"][net]
    ours = nnqft.coupling(Network(net, 1, sigma_w, row["sb"]), row["x"], cutoff)
    assert ours == close(row[f"N_u4(sw={sigma_w},L={cutoff})"])


@pytest.mark.parametrize("row", VALUES["active_table"], ids=lambda row: str(row["sw"]))
def test_couplings_against_sigma_w(row):
    ours = nnqft.mean_couplings(Network("gauss", 1, row["sw"]), PAPER_POINTS)
    assert [ours.u4, ours.u6] == close([row["N_u4"], row["N2_u6"]])
    assert -ours.u4_spread / ours.u4 == close(row["relative_sd"])


def test_range_of_the_power_law():
    for tolerance, sigma_w in VALUES["active_range"].items():
        assert nnqft.power_law_range(Network(), PAPER_POINTS, tolerance) == close(sigma_w)
    sigmas = np.array([*np.arange(1, 10.1, 0.5), *range(20, 101, 10)])
    logs = np.array([log_u4(sigma_w) for sigma_w in sigmas])
    for last, slope in VALUES["active_fit"].items():
        kept = sigmas <= int(last)
        assert np.polyfit(np.log(sigmas[kept]), logs[kept], 1)[0] == close(slope)
    turn, step = VALUES["active_sign_flip"], 1e-3  # found there from finite differences
    assert log_u4(turn - step) > log_u4(turn) < log_u4(turn + step)


def test_alpha():
    row = VALUES["active_alpha"]
    assert nnqft.dimensionless_couplings(1, 1, 1)[0] == close(row["N_g4"])
    for width, alpha in row["alpha"].items():
        assert nnqft.regulator_alpha(1, row["N_g4"] / int(width)) == close(alpha)
    for dim, loop in enumerate(row["I2"], 1):
        assert nnqft.regulator_alpha(dim, 1 / loop) == close(2)


@pytest.mark.parametrize("row", VALUES["tails"])
def test_exact_variance_of_the_plain_estimator(row):
    theory = Correlators(
        Network("gauss", row["N"], row["sw"], row["sb"]), read_points([row["x"]] * 2)
    )
    deviation = true_deviation(theory, plain_polynomial(theory, {(0,) * 4: 1}))
    networks = (10 * deviation / float(theory.connected((0,) * 4))) ** 2
    assert networks == close(row["networks_for_10_percent"])


def test_the_authors_kernels_and_vertex_integrals():
    rounding = 1e-14  # of their float64 formulas
    for row in AUTHORS["kernels"]:
        network = Network(row["net"], 10, row["sigma_w"], row["sigma_b"])
        assert nnqft.connected(network, [row["x"], row["y"]]) == pytest.approx(row["K"], rounding)
    for row in AUTHORS["vertex_integrals"]:
        network = Network(row["net"], 10, row["sigma_w"], row["sigma_b"])
        J = -nnqft.connected(network, row["at"]) / nnqft.coupling(network, row["at"])
        assert pytest.approx(row["J"], rel=1.5e-8) == J  # the tolerance of SciPy's quad
