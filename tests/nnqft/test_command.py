import numpy as np
import pytest

from refcft.nnqft import Network, appendix, moments

QUICK = "moments --widths 2 10 --bags 4 --networks 50 --neurons 20000"


def test_one_function_is_the_python_function(cli):
    at = ["0.1,0.2", "-1/4,0", "-2e-1,1", "0.1,0.2"]
    result = cli(
        "moments --net erf --width 5 --sigma-w 3/2 --sigma-b 0.5 --seed 7 --json --at", *at
    )
    assert result.data == moments(Network("erf", 5, 1.5, 0.5), at, seed=7)._asdict()
    assert cli("moments --at 0 0 --neurons 1000").out.split()[:4] == [
        "exact",
        "estimate",
        "error",
        "2",
    ]


def test_tables_and_figures(cli, tmp_path):
    result = cli(f"{QUICK} --sigmas 1 2 --json --output-dir", tmp_path / "new")
    tables = {name: rows for name, rows in result.data.items() if name != "note"}
    assert {path.name for path in (tmp_path / "new").iterdir()} == {
        *(f"{name}.csv" for name in tables),
        *(f"{name}.png" for name in ("deviations", "couplings", "active")),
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
    result = cli(f"{QUICK} --net relu")
    assert result.status == 0 and "background" in result.out and "cannot be trusted" in result.out
    assert not list(tmp_path.iterdir())


def test_the_papers_estimator_where_tails_are_light():
    tables = appendix(Network("erf"), widths=[2], cutoff=5, bags=200, networks=2000)
    rows = {name: np.array(values) for name, values in tables["couplings"].items()}
    assert np.all(abs(rows["plain"] - rows["exact"]) < 4 * rows["bag_error"])
    assert np.all(abs(rows["estimate"] - rows["exact"]) < 4 * rows["error"])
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
        ("--at nan 1", "not a finite number"),
        ("--at 0 1 --width 2.5", "an integer"),
        ("--at 0 1 --sigma-w 0", "sigma_w = 0"),
        ("--at 0 1 --sigma-b -1", "sigma_b = -1"),
        ("--at 0 1 --seed -1", "seed = -1"),
        ("--at 0 1 --jobs 0", "jobs = 0"),
        ("--at 0 1 --bags 5", "only to the plain"),
        ("--at 0 1 --output-dir out", "only without --at"),
        ("--at 0 1 --estimator plain --width 1e7", "sampled network"),
        ("--at 0 1 --estimator plain --bags 1e9 --networks 1e9", "bags * networks * width"),
        ("--at 0 1 --sigma-w 20", "above 120"),
        ("--at 0 1 2 3 --net erf --sigma-w 100", "above 10000"),
        ("--estimator plain", "only with --at"),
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
