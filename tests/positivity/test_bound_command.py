"""refcft bound from the command line: what it prints, and what it refuses."""

from fractions import Fraction

import pytest

QUICK = "bound --delta 1/8 --gap 1 --anchor 0.3=1.093265114 --constraints 3"


def test_printed_bounds_lie_outside_the_computed_ones(cli):
    data, text = cli(QUICK, "--json").data, cli(QUICK).out
    rows = text.removesuffix(data["assumptions"] + "\n").splitlines()[1:]
    assert len(rows) == 9 and data["weights"] == []
    for row, z, lower, upper in zip(rows, data["z"], data["lower"], data["upper"], strict=True):
        below, above = map(Fraction, row.split()[1:3])
        assert lower - 1e-9 < below <= lower < (1 - z) ** -0.25 < upper <= above < upper + 1e-9


def test_a_window_says_what_it_assumes(cli):
    """These inputs are a thermal correlator's. Its G(1/2) is 3.876, which positivity excludes."""
    command = "bound --delta 3/2 --gap 2 --anchor 0.3=1.5810312296 --at 0.5 --constraints 6"
    data = cli(command, "--json").data
    assert data["lower"][0] > 3.876
    assert "unitary" in data["assumptions"] and "a thermal correlator is not" in data["assumptions"]
    assert data["assumptions"] in cli(command).out
    assert cli(command, "--kind", "thermal").status == 2


def test_an_anchor_typed_as_an_integer_is_rounded_too(cli):
    command = "bound --delta 3 --gap 1 --anchor 0.9=643651 --at 0.1 --constraints 4 --json"
    data = cli(command).data
    assert data["lower"][0] < 1.211143732 < data["upper"][0]
    assert "G(0.9) is in [643650.5, 643651.5]" in data["assumptions"]


def test_no_upper_bound_is_null(cli):
    result = cli("bound --delta 1 --gap 1 --constraints 3 --at 1/2 --json")
    assert (result.status, result.data["upper"]) == (0, [None])


def test_impossible_inputs_get_status_one_and_no_files(cli, tmp_path):
    result = cli("bound --delta 1 --gap 2 --anchor 0.3=2.0 --constraints 3 --output-dir", tmp_path)
    assert result.status == 1 and "no unitary correlator" in result.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind, start", [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_the_output_folder_gets_the_window_and_its_figure(cli, tmp_path, kind, start):
    command = "bound minimal --at 1/2 --constraints 1 --figure-format"
    assert cli(command, kind, "--output-dir", tmp_path).status == 0
    assert (tmp_path / f"window.{kind}").read_bytes().startswith(start)
    assert cli("bound --verify", tmp_path / "window.json").status == 0


@pytest.mark.parametrize(
    "words, reason",
    [
        ("lee-yang", "not unitary"),
        ("ads2-contact", "single order"),
        ("thermal-gff", "thermal"),
        ("ising2d-sees", "not identical"),
        ("minimal --at 1", "z = 1"),
        ("minimal --at 0.5+0.35j", "off the line"),
        ("minimal --at 0.3 0.2:0.9", "off the line"),
        ("minimal --constraints 33", "constraints = 33"),
        ("minimal --constraints 0", "constraints = 0"),
        ("minimal --verify window.json", "give no others"),
        ("--delta 1/4 --gap 1/2 --at 1/2 --low 1+z^9^9^9", "exponent"),
        ("--delta 1/4 --gap 1/2 --at 1/2 --low 1+exp(1/z)", "above 1,000,000"),
    ],
)
def test_refusals(refused, words, reason):
    assert reason in refused("bound " + words)
