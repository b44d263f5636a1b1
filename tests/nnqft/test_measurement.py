"""Outputs that are drawn here, with none of the package's code, against the exact theory."""

import numpy as np
import pytest
from scipy.special import ndtr

from refcft.flows import flow
from refcft.nnqft import Network, canonical_couplings, connected, coupling, measure
from refcft.nnqft.characteristic import largest_discrepancy, probes_of
from refcft.nnqft.correlators import Correlators
from refcft.nnqft.networks import read_points

PAPER = [-0.01, -0.006, 0.002, 0.01]
PLANE = [[0.3, -0.2], [0.7, 0.1], [-0.5, 0.6], [0.4, 0.4]]


def outputs(network, at, count, seed=0):
    random, x = np.random.RandomState(seed), np.reshape(at, (len(at), -1))
    sigma_w, sigma_b, width, dim = (
        float(network.sigma_w),
        float(network.sigma_b),
        network.width,
        x.shape[1],
    )
    w = random.normal(0, sigma_w / np.sqrt(dim), (count, width, dim))
    z = w @ x.T + random.normal(0, sigma_b, (count, width, 1))
    if network.net == "gauss":
        phi = np.exp(z - sigma_b**2 - sigma_w**2 * np.sum(x**2, axis=1) / dim)
    else:
        phi = z * {"relu": lambda z: z > 0, "gelu": ndtr}[network.net](z)
    v = random.normal(0, sigma_w / np.sqrt(width), (count, width, 1))
    return np.sum(v * phi, axis=1) + random.normal(0, sigma_b, (count, 1))


def size_of_discrepancy(network, at):
    probes = probes_of(Correlators(network, read_points(at)))
    return lambda sample: largest_discrepancy(probes, sample).size


@pytest.mark.parametrize("sigma_b", [1, 3])
def test_true_samples_pass_however_heavy_their_tails(sigma_b):
    """At the stated rate, a failure in 100 seeds has a chance below 1/10."""
    network = Network("gauss", 3, 1, sigma_b)
    size = size_of_discrepancy(network, PAPER[:2])
    assert max(size(outputs(network, PAPER[:2], 2000, seed)) for seed in range(100)) <= 1


def test_wrong_samples_fail():
    network, true = Network(), outputs(Network(), PAPER, 200_000)
    size = size_of_discrepancy(network, PAPER)
    assert size(true) <= 1
    assert size(true.astype(np.float32)) <= 1 and size(true.round(4)) <= 1
    assert size(true + 0.05) > 1  # a mean
    assert size(true[:, [1, 0, 2, 3]]) > 1  # columns out of order
    for stated in Network(sigma_w=1.1), Network(sigma_w=1 / 1.1), Network(width=20):
        assert size_of_discrepancy(stated, PAPER)(true) > 1


@pytest.mark.parametrize(("net", "at"), [("relu", PLANE), ("gelu", PLANE), ("gelu", PAPER)])
def test_estimates_agree_with_the_exact_values(net, at):
    network = Network(net, 2, 1.3, 0.5)
    result = measure(network, at, outputs(network, at, 50_000))
    assert result.passed and not result.couplings and "need a cutoff" in repr(result)
    assert result.functions[0, 3].exact == connected(network, [at[0], at[3]])
    known = [row for row in result.functions.values() if not np.isnan(row.exact)]
    assert len(known) >= 18
    assert all(abs(row.estimate - row.exact) < 4 * row.error for row in known)


def test_two_errors_cover_the_couplings():
    """95%, less three binomial errors over 100 seeds. Light tails, so that the errors are tight."""
    network = Network("gauss", 2, 1, 0.3)
    results = [measure(network, [0.1], outputs(network, [0.1], 5000, seed)) for seed in range(100)]
    for name, n in ("u4", 4), ("u6", 6):
        exact, _, estimate, error = np.transpose([each.couplings[name] for each in results])
        assert exact[0] == pytest.approx(coupling(network, [0.1] * n))
        assert np.mean(abs(estimate - exact) < 2 * error) >= 0.885
    pulls = [(u.estimate - u.exact) / u.error for u in (each.couplings["u4"] for each in results)]
    assert np.std(pulls) > 0.75  # 1, less three of its errors


def test_the_estimate_is_the_samples_own_cumulant():
    """Of signs, c4 = -2 and c6 = 16, whatever network is stated."""
    result = measure(Network(), [0], np.resize([1, -1], (1000, 1)))
    assert [result.functions[(0,) * n].estimate for n in (2, 4, 6)] == [1, -2, 16]
    assert not result.passed and not result.starts


def test_from_a_file_to_a_flow(cli, refused, tmp_path):
    network, file = Network("gauss", 4, 1, 0.2), tmp_path / "outputs.npy"
    np.save(file, outputs(network, [0] * 4, 300_000))
    command = f"moments --samples {file} --width 4 --sigma-b 0.2 --json --at 0 0 0 0"
    data = cli(command, "--output-dir", tmp_path).data
    assert data["passed"] and abs(data["estimate"] - data["exact"]) < 4 * data["error"]

    upward = f"flow --measured {tmp_path / 'measured.json'} --k-from 0 --k-to 0.3 --json --dim"
    measured, exact = cli(upward, 1).data, flow(1, canonical_couplings(1, 4, 1, 0.2), 0, 0.3)
    for name in ("u2", "u4", "u6"):
        distance = abs(measured[name][-1] - exact.values[name][-1])
        assert 0 < distance < 4 * measured["start_errors"][name][-1]
    assert measured["start_errors"]["u4"][-1] < 0.15 * abs(exact.last[1])
    authors = cli(upward, 1, "--start", "authors").data
    assert [authors["u4"][0], authors["u6"][0]] == [data["couplings"]["u4"]["estimate"], 50]
    assert "measured in d = 1" in refused(upward, 2)

    failed = cli(command, "--sigma-w", 1.1, "--output-dir", tmp_path)
    assert failed.status == 1 and failed.data["passed"] is False
    assert "that passed" in refused(upward, 1)
    (tmp_path / "measured.json").write_text("{}")
    assert "is not the JSON" in refused(upward, 1)


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (np.ones((2000, 3)), "a column for each point"),
        (np.ones((2, 2000)), "a row for each network"),
        (np.ones((999, 2)), "too few"),
        (np.ones((2000, 2)) * 1j, "real numbers"),
        (np.vstack([np.ones((2000, 2)), [1, np.nan]]), "network 2001"),
    ],
)
def test_outputs_that_allow_no_verdict(sample, message):
    with pytest.raises(ValueError, match=message):
        measure(Network(), [0, 1], sample)


def test_a_start_from_far_points_has_the_couplings_at_the_origin_within_its_error():
    network, points = Network("gauss", 10, 1, 0.1), [0.3, 0.4]
    start = measure(network, points, outputs(network, points, 100_000)).starts["canonical"]
    local = canonical_couplings(1, 10, 1, 0.1)
    assert abs(start[1].value) > 5 * abs(local[1])
    assert abs(start[1].value - local[1]) < 1.5 * start[1].error  # its statistical part is 1 sigma
