import numpy as np
import pytest

from refcft.nnqft import Network, appendix, connected, mean_couplings, moments

QUICK = "moments --widths 2 10 --bags 4 --networks 50 --neurons 20000"


def test_one_function_is_the_python_function(cli):
    at = ["0.1,0.2", "-1/4,0", "-2e-1,1", "0.1,0.2"]
    result = cli(
        "moments --net erf --width 5 --sigma-w 3/2 --sigma-b 0.5 --seed 7 --json --at", *at
    )
    assert result.data.pop("network") == {"net": "erf", "width": 5, "sigma_w": 1.5, "sigma_b": 0.5}
    assert result.data == moments(Network("erf", 5, 1.5, 0.5), at, seed=7)._asdict()


def test_the_command_and_python_share_one_default_and_show_it(cli):
    at = [0.2, 0.4, 0.6, 0.8]
    result = cli("moments --net relu --neurons 1000 --json --at", *at)
    assert result.data["exact"] == pytest.approx(connected(Network("relu"), at), rel=1e-14)
    assert result.data["exact"] == pytest.approx(0.5637, abs=5e-5)
    assert "sigma_b=1" in cli("moments --net relu --neurons 1000 --at", *at).out


@pytest.mark.parametrize("net", ["tanh", "gelu"])
def test_the_first_papers_activations(cli, net):
    data = cli(f"moments --net {net} --neurons 1e5 --json --at -0.5 0.2 --at 0.4 1").data
    assert abs(data["estimate"] - data["exact"]) < 4 * data["error"] < 0.01 * abs(data["exact"])


def test_the_tables_on_points_of_ones_own(cli):
    at = ["0.1,0.2", "-0.3,0", "0,0.25"]
    data = cli(f"{QUICK} --json --tables --at", *at).data
    assert len(data["multisets"]["n"]) == 2 * (6 + 15 + 28)
    assert data["couplings"]["exact"][1] == pytest.approx(mean_couplings(Network(), at).u4)
    assert data["alpha"]["g4"][1] == pytest.approx(-3 * np.expm1(4) * 16 * np.pi / 10)  # d = 2


def test_the_plain_error_counts_the_rare_networks():
    """At one point the bound is nearly the exact error."""
    effort = {"bags": 4, "networks": 50}
    rows = appendix(Network(), [10], at=[0, 0], neurons=1000, **effort)["couplings"]
    result = moments(Network(), [0] * 4, "plain", **effort)
    relative_error = rows["plain_error"][0] / abs(rows["exact"][0])
    assert relative_error == pytest.approx(result.error / result.exact, rel=1e-4)


def test_no_table_of_an_earlier_run_is_left_behind(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("refcft.plots.moments.figures", lambda tables: {})
    for name in ("multisets.csv", "active.csv", "active.png", "notes.txt"):
        (tmp_path / name).touch()
    cli("moments --net relu --tables --at 1 2 --widths 2 --bags 2 --output-dir", tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == {"multisets", "deviations", "notes"}


def test_tables_and_figures(cli, tmp_path):
    result = cli(f"{QUICK} --sigmas 1 2 --json --figure-format pdf --output-dir", tmp_path / "new")
    tables = {name: rows for name, rows in result.data.items() if name != "note"}
    assert {path.name for path in (tmp_path / "new").iterdir()} == {
        *(f"{name}.csv" for name in tables),
        *(f"{name}.pdf" for name in ("deviations", "couplings", "active")),
    }
    assert len(tables["multisets"]["n"]) == 2 * (21 + 126 + 462)
    for rows in tables["couplings"], tables["active"]:  # four standard errors
        assert np.all(
            abs(np.subtract(rows["estimate"], rows["exact"])) < 4 * np.array(rows["error"])
        )
    for column, powers in ("law", [-3, -5]), ("to_canonical", [6, 9]):
        values = np.array(tables["active"][column])
        assert np.log2(values[1::2] / values[::2]) == pytest.approx(powers, rel=1e-14)  # rounding


def test_tables_write_nothing_unless_asked(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("moments --net relu --widths 2 10 --bags 4 --networks 50")
    assert result.status == 0 and "background" in result.out and "sigma_b=1" in result.out
    assert not list(tmp_path.iterdir())


def test_the_papers_estimator_where_tails_are_light():
    tables = appendix(Network("erf"), widths=[2], cutoff=5, bags=200, networks=2000)
    rows = {name: np.array(values) for name, values in tables["couplings"].items()}
    assert np.all(abs(rows["plain"] - rows["exact"]) < 4 * rows["bag_error"])
    assert np.all(abs(rows["estimate"] - rows["exact"]) < 4 * rows["error"])
    assert np.all(rows["bag_error"] < rows["plain_error"])  # which is an upper bound
    rows = {name: np.array(values) for name, values in tables["deviations"].items()}
    assert np.all(abs(rows["signal"] - rows["exact"]) < 4 * rows["background"] / np.sqrt(199))


def test_background_is_the_spread_over_bags():
    """For the ReLU net without bias f(x) = x f(1), and Var f^2 = (2 + 15 / N) K^2."""
    tables = appendix(Network("relu", sigma_b=0), widths=[30], bags=800, networks=50)
    expected = np.sqrt((2 + 15 / 30) / 50)
    assert tables["deviations"]["background"][0] == pytest.approx(expected, rel=0.12)  # 4 x 3%


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--at 1 2 3", "number of points is 3"),
        ("--at 1,2 3", "coordinates"),
        ("--at nan 1", "must be a finite number"),
        ("--at 0 1 --width 2.5", "an integer"),
        ("--at 0 1 --sigma-w 0", "sigma_w = 0"),
        ("--at 0 1 --sigma-b -1", "sigma_b = -1"),
        ("--at 0 1 --seed -1", "seed = -1"),
        ("--at 0 1 --jobs 0", "jobs = 0"),
        ("--at 0 1 --bags 5", "only to the plain"),
        ("--at 0 1 --output-dir out", "not to one connected function"),
        ("--at 0 1 --estimator plain --width 1e7", "sampled network"),
        ("--at 0 1 --estimator plain --bags 1e9 --networks 1e9", "bags * networks * width"),
        ("--at 0 1 --sigma-w 20", "above 120"),
        ("--at 0 1 2 3 --net erf --sigma-w 100", "above 10000"),
        ("--estimator plain", "not to the tables"),
        ("--at 0 1 --estimator plain --neurons 5000", "only to the importance"),
        ("--net relu --width 100", "use --widths"),
        ("--net relu --neurons 5000", "only to the couplings"),
        ("--net relu --sigma-b 0 --tables --at -1 1", "G0 vanishes"),
        ("--samples none.txt", "add --at"),
        ("--samples none.txt --at 0 --seed 1", "not to --samples"),
        ("--widths 2 1e7", "sampled network"),
        ("--sigmas 1 1e5", "above 40"),
        ("--net erf --cutoff 0", "cutoff = 0"),
        ("--net erf --sigmas 1 2", "sigmas"),
    ],
)
def test_bad_input(refused, words, message):
    assert message in refused(f"moments {words}")


def test_a_file_is_not_an_output_folder(refused, tmp_path):
    (tmp_path / "file").touch()
    assert "not a folder" in refused("moments --output-dir", tmp_path / "file" / "inside")
