"""Numbers, formulas and files, as people type and save them."""

import os
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refcft._base.files import read_json, read_text, write_csv
from refcft._base.formula import evaluate
from refcft._base.inputs import Measured, measured, rational, spell
from refcft._base.precision import mp
from refcft.formats.table_file import read_curve


def test_text_has_one_kind_of_line_end_and_no_byte_order_mark(tmp_path):
    (tmp_path / "text").write_bytes(b"\xef\xbb\xbfa\r\nb\rc\n")
    assert read_text(tmp_path / "text") == "a\nb\nc\n"
    (tmp_path / "text").write_bytes(b"Donn\xe9es")
    with pytest.raises(ValueError, match="not UTF-8"):
        read_text(tmp_path / "text")


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="pipes have no path here")
def test_a_pipe_is_read_once_and_within_the_limit():
    @contextmanager
    def pipe(content):
        reading, writing = os.pipe()
        os.write(writing, content)
        os.close(writing)
        yield f"/dev/fd/{reading}"
        os.close(reading)

    with pipe(b'{"a": 1}') as path:
        assert read_json(path) == {"a": 1}
    with pipe(b"z,G\n0.25,1.5\n") as path:
        assert read_curve(path).G.tolist() == [1.5]
    with pipe(b"12345") as path:
        assert read_text(path, max_bytes=5) == "12345"
    with pipe(b"123456") as path, pytest.raises(ValueError, match="limit is 5 bytes"):
        read_text(path, max_bytes=5)


def test_columns_are_written_with_all_their_digits(tmp_path):
    write_csv(tmp_path / "curve.csv", {"z": np.array([0.1, 1 / 3]), "G": [np.nan, 2]})
    assert (tmp_path / "curve.csv").read_text() == "z,G\n0.1,\n0.3333333333333333,2\n"


@given(st.fractions() | st.floats(-1e9, 1e9).map(Fraction))
def test_spelling_is_exact(number):
    assert rational(spell(number)) == number


@pytest.mark.parametrize("value", ["sqrt(2)/2", "nan", float("inf"), object()])
def test_a_number_in_another_form_is_told_which_forms_there_are(value):
    with pytest.raises(ValueError, match="finite number, given as a decimal or a fraction"):
        rational(value)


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
