"""refcft flow and refcft exponents."""

import numpy as np
import pytest

from refcft._base.precision import mp
from refcft.flows import deep_uv_vertices, exponents, flow
from refcft.nnqft import Network, canonical_couplings, coupling

FIG_7 = "flow --dim 1 --u2 1 --u4 -1/2 --u6 0.01 --k-from 0 --k-to 100"
DOWN = "flow --dim 3 --k-from 2 --k-to 0"


def test_flow_prints_and_writes(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "1.1114925" in cli(FIG_7).out and not list(tmp_path.iterdir())
    result = cli(FIG_7, "--json", "--output-dir", "out")
    assert (result.status, result.data["stopped"]) == (0, None)
    assert result.data["dimensions"] == {"u2": 2, "u4": 3, "u6": 4}
    saved = np.genfromtxt("out/flow.csv", delimiter=",", names=True)
    assert all(saved[name].tolist() == result.data[name] for name in ("k", "u2", "u4", "u6"))
    assert (tmp_path / "out/flow.png").read_bytes().startswith(b"\x89PNG")


def test_a_stopped_flow_fails_with_its_rows(cli):
    result = cli(DOWN, "--u2", -1, "--u4", 0, "--json")
    assert result.status == 1 and "at k = 1," in result.data["stopped"]
    assert result.data["k"][-1] == pytest.approx(1) and result.data["errors"]["u2"][-1] is None


def test_the_other_starts(cli):
    network = cli("flow --dim 2 --k-from 0 --k-to 1 --width 100000 --sigma-b 1/2 --json").data
    expected = canonical_couplings(2, 100000, 1, "1/2")
    assert (network["u2"][0], network["u4"][0], network["u6"][0]) == expected
    minimum = cli(f"{DOWN} --scheme broken --minimum 1 2 --json").data
    typed = cli(f"{DOWN} --scheme broken --u2 -2 --u4 6 --json").data
    assert minimum["kappa"] == pytest.approx(typed["kappa"], rel=1e-10)  # the solver's tolerance


def test_vertices_are_dimensionful(cli):
    data = cli(f"{FIG_7} --k-to 2 --scheme deep-uv --momenta 0 0.4 --json").data["vertices"]
    u2, u4, u6 = flow(1, (1, "-1/2", "0.01"), 0, 2, "deep-uv").last
    six = deep_uv_vertices(mp(20), (u2 / 4, u4 / 8, u6 / 16), 0.4)[1] * 16
    z = 0.8**2 / u2
    assert data["Gamma4"] == pytest.approx([u4, u4 * (1 - z) * np.exp(z)], rel=1e-13)
    truncation = flow(1, (1, "-1/2", "0.01"), 0, 2, "deep-uv").truncation_errors["u4"][-1]
    assert data["Gamma4_error"][0] == pytest.approx(truncation, rel=1e-4)  # at p = 0 it is u4
    assert data["Gamma6"] == pytest.approx([u6, float(six)], rel=1e-13)


def test_exponents(cli):
    data = cli("exponents --dim 3 --order 6 --components 2 --json").data
    expected = exponents(3, 6, 2)
    assert (data["nu"], data["omega"], data["eta"]) == (expected.nu, expected.omega, 0)
    assert "0.6495617" in cli("exponents --dim 3").out
    assert "does not converge to this" in cli("exponents --dim 2.5 --order 6").out
    assert cli("exponents --dim 3 --untruncated --json").data["order"] is None
    none = cli("exponents --dim 2 --components 10 --json")
    assert none.status == 1 and none.data["nu"] is None and "there is no" in none.data["error"]


def test_the_truncation_error_stands_beside_the_integrators(cli):
    command = "flow --dim 0 --u2 1 --u4 10 --k-from 1000 --k-to 0"
    data = cli(command, "--json").data
    assert data["errors"]["u6"][-1] < 1e-7
    assert abs(data["u6"][-1] - 24.27) < data["truncation_errors"]["u6"][-1]
    assert "u6 = 20 +- 12" in cli(command).out


def test_the_authors_start(cli, tmp_path):
    command = "flow --dim 1 --width 10 --k-from 0 --k-to 99.99 --json"
    assert "pole" in cli(command).data["stopped"]
    data = cli(f"{command} --start authors --figure-format pdf --output-dir", tmp_path).data
    assert [data[name][0] for name in ("u2", "u4", "u6")] == pytest.approx([2, -12.8296, 50], 5e-6)
    assert data["sigma_w"][-1] == pytest.approx(1.3275674, rel=1e-3)  # as their code prints it
    network = Network(sigma_w=data["sigma_w"][-1])
    assert data["network_u4"][-1] == pytest.approx(coupling(network, [0] * 4), rel=1e-4)
    assert (tmp_path / "flow.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "command, words",
    [
        (DOWN, "exactly one start"),
        (f"{FIG_7} --width 10", "exactly one start"),
        (f"{FIG_7} --u4 nan", "u4 = 'nan'"),
        (f"{FIG_7} --dim -1", "dim = -1"),
        (f"{FIG_7} --k-to 0", "nothing to flow"),
        (f"{FIG_7} --k-to -1", "k_to = -1"),
        (f"{FIG_7} --u2 -1", "must be positive"),
        (f"{FIG_7} --order 1000", "3 to 24"),
        (f"{FIG_7} --eta radial", "use the broken scheme"),
        (f"{FIG_7} --momenta 1", "deep-uv"),
        (f"{FIG_7} --scheme untruncated", "ill posed"),
        (f"{FIG_7} --scheme deep-uv --components 2", "one component"),
        (f"{DOWN} --u2 -1 --u4 1 --scheme deep-uv", "the mass u2"),
        (f"{DOWN} --u2 1 --u4 -1 --scheme untruncated", "no lower bound"),
        (f"{DOWN} --u2 -9 --u4 1 --scheme untruncated", "must be positive"),
        (f"{DOWN} --u2 -1 --u4 -1 --scheme broken", "no minimum"),
        (f"{DOWN} --minimum 1 -1 --scheme broken", "positive l2"),
        (f"{DOWN} --minimum 1 1 --scheme broken --eta goldstone", "Goldstone"),
        ("flow --dim 1 --width 10000 --k-from 10 --k-to 0", "hold at k = 0"),
        ("flow --dim 1 --width 10000 --k-from 0 --k-to 1 --components 2", "one output"),
        ("flow --dim 1 --sigma-w 2 --k-from 0 --k-to 1", "exactly one start"),
        (f"{FIG_7} --start authors", "only to a network"),
        (f"{DOWN} --u2 1 --u4 1 --scheme deep-uv --momenta 1", "positive --k-to"),
        ("exponents --dim 3 --order 8 --untruncated", "no meaning"),
        ("exponents --dim 4", "dim = 4"),
        ("exponents --dim 3 --order 65", "2 to 64"),
        ("exponents --dim 3 --components 2 --eta radial", "one component"),
    ],
)
def test_bad_input(refused, command, words):
    assert words in refused(command)
