"""Other people's tables and functions."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from refcft import assert_crossing, case, check
from refcft.formats.table_file import Table

Z = np.linspace(0.013, 0.9, 150)


def boson(z, delta=0.25):
    return 1 + z ** (2 * delta) + (z / (1 - z)) ** (2 * delta)


def bump(z):
    """Added to the boson, this keeps crossing and G(0.3)."""
    return (1 - z) ** -0.5 * (z * (1 - z)) ** 2 * (z * (1 - z) - 0.21)


@pytest.mark.parametrize("rows", [150, 30_000])
def test_one_wrong_row_is_found(rows):
    z = np.linspace(0.013, 0.9, rows)
    G = boson(z)
    assert check((z, G), "gff-boson", delta="1/4", rtol=1e-12)
    for wrong in (G[77] * (1 + 1e-6), np.nan):
        G[77] = wrong
        [failure] = check((z, G), "gff-boson").checks
        assert not failure.passed and f"{z[77]:.15g}" in failure.detail


def test_crossing_with_and_without_mirror_rows():
    G = boson(Z)
    assert check((Z, G), delta=0.25) and not check((Z, G), delta=0.2501)
    G[70] *= 1 + 1e-6
    assert not check((Z, G), delta=0.25)
    pair = np.array([0.3, 0.7])
    assert check((pair, boson(pair)), delta=0.25) and not check((pair, pair), delta=0.25)
    for z in (Z[:50], Z[::40], np.array([0.5])):
        with pytest.raises(ValueError, match="both z and 1 - z"):
            check((z, boson(z)), delta=0.25)


def test_wrong_rows_cannot_excuse_themselves_as_coarse(cli, tmp_path):
    noise = 1 + 0.2 * np.random.RandomState(0).randn(len(Z)) * (abs(Z - 0.5) > 0.33)
    few = np.array([0.12, 0.2, 0.3, 0.5, 0.7, 0.75, 0.85])
    for z, G in (Z, boson(Z) * noise), (few, np.where(abs(few - 0.5) > 0.21, 99, boson(few))):
        np.savetxt(tmp_path / "table", np.transpose([z, G]))
        assert cli("check --delta 1/4", tmp_path / "table").status != 0


def test_the_window_sees_what_crossing_cannot(cli, tmp_path):
    z = np.arange(1, 10) / 10
    for a, passed in (0, [True, True]), (100, [True, False]):
        np.savetxt(tmp_path / "table", np.transpose([z, boson(z) + a * bump(z)]), "%.5f")
        result = cli("check --delta 1/4 --gap 1/2 --unitary --json", tmp_path / "table")
        assert [each["passed"] for each in result.data["checks"]] == passed
        assert result.status == (not all(passed))


def test_functions():
    assert check(boson, "gff-boson") and not check(lambda z: boson(z) + bump(z), "gff-boson")
    for wrong in (lambda z: [1, 2], lambda z: 1j, lambda z: "G"):
        assert outcome(wrong, "gff-boson") == "refused"
    assert_crossing(boson, "1/4")
    for wrong in (lambda z: boson(z, 0.26), lambda z: float("nan")):
        with pytest.raises(AssertionError, match="crossing gives"):
            assert_crossing(wrong, "1/4")


def printed(z, G, formats=("%.17g", "%.17g")):
    line = ",".join(formats) + "\n"
    return Table.parse("".join(line % row for row in zip(z, G, strict=True)).encode(), "table")


def outcome(*arguments, **options):
    try:
        return "passed" if check(*arguments, **options) else "failed"
    except ValueError:
        return "refused"


SOLUTIONS = {  # of crossing, at any delta
    "boson": boson,
    "fermion": lambda z, delta: boson(z, delta) - 2 * z ** (2 * delta),
    "thermal": lambda z, delta: (np.pi * z / np.sin(np.pi * z)) ** (2 * delta),
    "product": lambda z, delta: boson(z, delta / 3) * boson(z, 2 * delta / 3),
    "logarithms": lambda z, delta: z ** (2 * delta) * (np.log1p(-z) / z + np.log(z) / (1 - z)),
}
GRIDS = {  # from 0 to 1
    "even": lambda n: np.linspace(0, 1, n),
    "chebyshev": lambda n: np.sin(np.pi * (np.arange(n) + 0.5) / (2 * n)) ** 2,
    "random": lambda n: np.random.RandomState(n).rand(n),
}
FORMATS = st.sampled_from(["%.17g", "%g", "%.6f", "%.8e", "%.10g"])
ENDS = st.integers(2, 200).map(lambda k: k / 1000) | st.integers(3, 300).map(lambda k: k / 1499)


@settings(max_examples=250)
@given(
    st.sampled_from(list(SOLUTIONS)),
    st.floats(-1, 10),
    st.sampled_from(list(GRIDS)),
    st.integers(3, 300),
    st.tuples(ENDS, ENDS),
    st.tuples(FORMATS, FORMATS),
)
@example("boson", 3.0, "even", 30, (0.1, 0.05), ("%.17g", "%.17g"))
def test_an_exact_table_never_fails_crossing(name, delta, grid, rows, ends, formats):
    z = ends[0] + (1 - sum(ends)) * GRIDS[grid](rows)
    result = outcome(printed(z, SOLUTIONS[name](z, delta), formats), delta=delta)
    assert result != "failed"
    if grid == "even" and rows >= 30 and abs(delta) <= 3 and min(ends) > 0.01:
        assert result == "passed"


@settings(max_examples=30)
@given(st.floats(-1, 10), st.integers(3, 40), st.tuples(ENDS, ENDS), st.tuples(FORMATS, FORMATS))
@example(0.25, 37, (0.01, 0.1), ("%.3f", "%.12f"))
@example(0.25, 37, (0.01, 0.1), ("%.2f", "%.4f"))
def test_an_exact_table_passes_its_case_however_it_is_printed(delta, rows, ends, formats):
    z = np.linspace(ends[0], 1 - ends[1], rows)
    assert check(printed(z, boson(z, delta), formats), case("gff-boson", delta=delta))


@pytest.mark.parametrize(
    "z",
    [
        np.arange(1, 10) / 10,
        np.arange(1, 40) / 40,
        np.arange(1, 64) / 64,
        np.arange(1, 1000) / 1000,
        np.array([0.001, 0.01, 0.0625, 0.3, 0.7, 0.9375, 0.99, 0.999]),
    ],
)
def test_round_points_excuse_nothing(z):
    table = printed(z, boson(z) * (1 + 1e-6 * z), ("%g", "%.15g"))
    assert outcome(table, "gff-boson") == outcome(table, delta="1/4") == "failed"


def test_rounding_excuses_only_its_own_size():
    z = np.linspace(0.1, 0.9, 31)
    six_digits = ("%.6f", "%.6f")
    assert not check(printed(z, boson(z) + 2e-5, six_digits), "gff-boson")
    [failure] = check(printed(z, boson(z), six_digits), "gff-boson", rtol=1e-9).checks
    assert not failure and "rounding" in failure.cause
    [failure] = check(printed(z, boson(z) + 2e-5, six_digits), "gff-boson", rtol=1e-9).checks
    assert not failure and not failure.cause
    assert outcome(printed(z, boson(z), ("%.17g", "%.0f")), "gff-boson") == "refused"


def test_single_precision():
    z = Z.astype("float32")
    G = boson(z) * np.float32(1 + 1e-6)
    assert not check((z, G), "gff-boson")
    assert check((z, G), "gff-boson", delta="1/4", precision="single")
    assert not check((z, 1.001 * G), "gff-boson", precision="single")


def test_noise_is_not_taken_for_the_error_of_interpolation():
    noisy = boson(Z) * (1 + 1e-4 * np.random.RandomState(0).randn(len(Z)))
    assert outcome((Z, noisy), delta="1/4") != "passed"
    assert check((Z, noisy), delta="1/4", rtol=1e-3)
    joined = np.where(Z < 0.5, 1 + 2 * Z, (Z / (1 - Z)) ** 0.5 * (3 - 2 * Z))  # a kink at 1/2
    assert check((Z, joined), delta="1/4")


def test_no_pass_when_most_rows_are_untested():
    z = np.arange(1, 61) / 100
    wrong_below = np.where(z < 0.4, 5, 1) * boson(z)
    with pytest.raises(ValueError, match="40 of 60 rows"):
        check((z, wrong_below), delta="1/4")
    assert outcome((z, wrong_below), "gff-boson", delta="1/4") == "failed"
    assert check((z, boson(z)), "gff-boson", delta="1/4").left_out == ()
    assert outcome((z, boson(z, 0.3)), delta="1/4") == "failed"  # a failure needs only one row
    assert outcome((z[:30], wrong_below[:30]), "gff-boson", delta="1/4") == "failed"


def test_whatever_is_not_graded_is_named():
    z = np.arange(11) / 10
    G = [1, *boson(z[1:-1]), np.inf]
    verdict = check({"z": z, "G": G, "error": np.ones(11)}, delta="1/4")
    ends, column, middle = verdict.left_out
    assert verdict and "0 or 1" in ends and "error" in column and "z = 0.5" in middle


def test_tables_as_programs_save_them(cli, tmp_path):
    z = np.arange(1, 8) / 8
    rows = np.transpose([z, boson(z)])
    assert (
        check(rows, "gff-boson") and check(rows.T, "gff-boson") and check(rows.tolist(), delta=0.25)
    )
    np.save(tmp_path / "array.npy", rows)
    np.savetxt(tmp_path / "in_rows.txt", rows.T)
    pairs = ", ".join(f"{{{k}/8, {G!r}}}" for k, G in enumerate(boson(z).tolist(), 1))
    (tmp_path / "put.m").write_text(f"(* Mathematica *)\n{{{pairs}}}")
    for path in tmp_path.iterdir():
        assert cli("check --case gff-boson", path).status == 0


def test_circles_and_tori():
    for name, points in ("circle-gff-boson", [0, 1, 1.5]), ("torus-ising", [0.5, 1, 3]):
        G = case(name).G(points)
        assert check((points, G), name).left_out == () and check(case(name).G, name)
        assert not check((points, 1.001 * G), name)
        assert outcome((points, G), name, delta=1) == "refused"


def test_a_failed_search_is_no_verdict_on_the_table(monkeypatch):
    z = np.array([0.3, 0.5, 0.7])
    assert not check((z, boson(z)), delta="1/4", gap=2, unitary=True)  # no such gap is unitary

    def fails(*arguments):
        raise ArithmeticError("the linear programme did not settle")

    monkeypatch.setattr("refcft.positivity.bound", fails)
    with pytest.raises(ArithmeticError):
        check((z, boson(z)), delta="1/4", gap="1/2", unitary=True)


@pytest.mark.parametrize(
    "words",
    [
        "",
        "--delta 1 --unitary",
        "--case minimal --rtol 0",
        "--set m=4",
        "--delta 1 --require all",
        "--case minimal --paper-settings",
        "--ensemble",
        "--case minimal other",
    ],
)
def test_bad_input(refused, words, tmp_path):
    (tmp_path / "table").write_text("0.5,1\n")
    assert refused(f"check {words} --", tmp_path / "table").startswith("refcft: ")
