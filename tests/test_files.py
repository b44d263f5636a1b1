"""Numbers, formulas and tables, as people type and save them."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refcft._base.formula import evaluate
from refcft._base.inputs import Measured, measured, rational, spell
from refcft._base.precision import mp
from refcft.formats import table_file
from refcft.formats.table_file import read_table

SAVED = {
    "clean": "z,G\n0.25,1.5\n0.5,1200\n",
    "bare": "0.25 1.5\n0.5   1200",
    "savetxt": "# z G\n2.500000e-01 1.500000e+00\n5.000000e-01 1.200000e+03\n",
    "semicolons": "Z;g\n0,25;1,5\n;\n0,5;1200\n",
    "tabs and commas": "0,25\t1,5\n0,5\t1200\n",
    "blanks and commas": "0,25 1,5\n0,5 1200\n",
    "quoted": '"z","G(z)"\n"0,25","1,5"\n"0,5","1200"\n',
    "windows": "\ufeffRun 3 of 4, 2026\r\n\r\nz, G\r\n0.25, 1.5\r\n,\r\n0.5, 1200\r\n\r\n",
    "fortran": " 2.5D-01  1.5D+00\n 5.0d-01  1.2D+03\n",
    "mathematica": "{{2.5*^-1, 1.5`16.},\n{0.5, 1.2*^3}}\n",
    "pandas": ",G,note,z\n0,1.5,a,0.25\n1,1200,,0.5\n",
    "comments": "% made by hand\nx\tvalue\n0.25\t1.5 # first\n# more\n0.5\t1200\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_tables_as_saved(text, tmp_path):
    (tmp_path / "table").write_bytes(text.encode())
    assert np.array_equal(read_table(tmp_path / "table"), [[0.25, 0.5], [1.5, 1200]])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("", "no row of numbers"),
        ("0,25,1,5\n", "line 1: cannot tell"),
        ("z,H\n0.25,1.5\n", "cannot tell"),
        ("z,G\n0,25,1,5\n", "line 2: there are 4 cells"),
        ("0.25,oops\n0.5,2\n", "line 1: 'oops'"),
        ("0.25,1.5\n0.5\n", "line 2"),
        ("0.25\t1.5\n0.5\t1,200\n", "decimal point"),
        ("0,25;1,5\n0,5;1.200\n", "decimal comma"),
        ("z,G\n#DIV/0!,1\n0.5,2\n", "line 2: '#DIV"),
        ("z,G\nO.1,l.6\n0.5,2\n", "line 2"),
        ("1/10,99\n0.5,2\n", "line 1"),
        ("1.5,0.25\n", "outside"),
    ],
)
def test_ambiguous_tables_name_the_cause(text, names, tmp_path):
    (tmp_path / "table").write_text(text)
    with pytest.raises(ValueError, match=names):
        read_table(tmp_path / "table")


def test_rows_at_the_ends_may_hold_anything(tmp_path):
    (tmp_path / "table").write_text("0;1\n0,5;2,5\n1;#DIV/0!\n")
    assert read_table(tmp_path / "table")[1][1] == 2.5


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table_file, "MAX_ROWS", 10)
    (tmp_path / "table").write_text("0.5,1\n" * 11)
    with pytest.raises(ValueError, match="limit"):
        read_table(tmp_path / "table")


@given(st.fractions() | st.floats(-1e9, 1e9).map(Fraction))
def test_spelling_is_exact(number):
    assert rational(spell(number)) == number


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("2.2024(3)", ("2.2024", "0.0003", 0)),
        ("-2.2024 +- 3e-4", ("-2.2024", "0.0003", 0)),
        ("2.56(37)e-6", ("2.56e-6", "3.7e-7", 0)),
        ("2.20", ("2.2", 0, "0.005")),
        ("9/4", ("2.25", 0, 0)),
    ],
)
def test_uncertainties(text, parts):
    assert measured(text) == Measured(*map(Fraction, parts)) == measured(str(measured(text)))


def test_a_formula_means_the_same_in_both_arithmetics():
    m, text = mp(40), "-z^2 + 0.1*Log(z) / abs(1 - 3)"
    exact = -m.mpf(4) + m.ln2 / 20
    assert abs(evaluate(m, text, {"z": Fraction(2)}) - exact) < 1e-38
    assert evaluate(np, text, {"z": np.array([2.0])}) == pytest.approx(float(exact), rel=1e-15)


@pytest.mark.parametrize(
    "text", ["z.real", "open('x')", "2z", "'a'", "z if z else 1", "y", "-" * 599 + "1;"]
)
def test_a_formula_is_never_code(text):
    with pytest.raises(ValueError, match="formula"):
        evaluate(np, text, {"z": 1.0})
