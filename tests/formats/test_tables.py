"""Tables as programs save them. Unless it says otherwise, each holds the same two points."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from refcft import case
from refcft.formats import table_text
from refcft.formats.table_file import Table, read_curve, read_numbers

Z, G = [0.25, 0.5], [1.5, 1200]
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
    "mathematica put": "(* made on\n 1.2.2026 *)\n{{0.25,\n 1.5}, {0.5, 12\\\n00}}\n",
    "assignment": "data = {{1/4, 3/2}, {1/2, 1.2*10^3}};\n",
    "tuples": "[(np.float64(0.25), np.float64(1.5)), (0.5, 1200)]",
    "numpy repr": "array([[2.5e-01, 1.5e+00],\n       [5.0e-01, 1.2e+03]], dtype=float32)",
    "matlab": "A = [0.25 1.5; 0.5 1200];",
    "json columns": '{"G": [1.5, 1200],\n "z": [0.25,\n 0.5]}',
    "header in braces": '{{"G", "z"}, {1.5, 0.25}, {1200, 0.5}}',
    "fractions": '"1/4",1.5\n"2/4",1200\n',
    "pandas series": ",0\n0.25,1.5\n0.5,1200\n",
    "pandas unnamed": ",0,1\n0,0.25,1.5\n1,0.5,1200\n",
    "pandas blanks": " z G\n7 0.25 1.5\n3 0.5 1200\n",
    "pandas transposed": ",0,1\nG,1.5,1200\nz,0.25,0.5\n",
    "R": '"x" "y"\n"1" 0.25 1.5\n"2" 0.5 1200\n',
    "row numbers": "1 0.25 1.5\n2 0.5 1200\n",
    "row labels": "first,0.25,1.5\nsecond,0.5,1200\n",
    "count on top": "2\n0.25 1.5\n0.5 1200\n",
    "size on top": "2 2\n0.25 1.5\n0.5 1200\n",
    "rows for columns": "0.25 0.5\n1.5 1200\n",
    "comment below the header": "G z a b\n# G is the correlator\n1.5 0.25 0 0\n1200 0.5 0 0\n",
    "header with other separators": "# G z\n1.5,0.25\n1200,0.5\n",
    "titles with numbers": "2d Ising (m = 3)\n01.02.2026\ndelta 0.125\n0.25 1.5\n0.5 1200\n",
    "title that names both": "G against z\n0.25 1.5\n0.5 1200\n",
    "footer": "z,G\n0.25,1.5\n0.5,1200\nDone in 3 s\n",
    "joined files": "z,G\n0.25,1.5\nz,G\n0.5,1200\n",
    "markdown": "| z | G |\n|---|---|\n| 0.25 | 1.5 |\n| 0.5 | 1200 |\n",
    "notes": "z\tG\tnote\n0.25\t1.5\trun 3 of 4\n0.5\t1200\n",
    "result folder": "z,G,error,spread\n0.25,1.5,0.1,\n0.5,1200,,\n",
}


def curve_in(content):
    return read_curve(Table.parse(content, "table"))


def saved_by(save, *unnamed, **named):
    file = io.BytesIO()
    save(file, *unnamed, **named)
    return file.getvalue()


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_tables_as_saved(text):
    assert np.array_equal(curve_in(text.encode())[:2], [Z, G])


@pytest.mark.parametrize(
    ("title", "encoding"), [("Données", "cp1252"), ("相関関数ボ", "shift_jis"), ("Δ", "cp1253")]
)
def test_a_title_may_be_in_any_encoding(title, encoding):
    assert np.array_equal(curve_in(f"{title}\r\n{SAVED['clean']}".encode(encoding))[:2], [Z, G])


def test_numpy_files():
    records = np.array(list(zip(G, Z, strict=True)), [("G", float), ("z", float)])
    for content in (
        saved_by(np.save, np.column_stack([Z, G])),
        saved_by(np.save, np.array([Z, G], np.float32)),
        saved_by(np.save, records),
        saved_by(np.savez, Z, G),
        saved_by(np.savez_compressed, G=G, z=Z, delta=0.25),
    ):
        assert np.array_equal(curve_in(content)[:2], [Z, G])


def test_curves_in_python():
    z, values = [0.25, 0.5, 0.75], [0.1, 0.2, 0.3]
    rows = np.column_stack([z, values])
    for curve in (rows, rows.T, rows.tolist(), (z, values), {"G": values, "z": z}):
        assert np.array_equal(read_curve(curve)[:2], [z, values])
    assert read_curve((z[:2], values[:2])).G.tolist() == values[:2]
    assert read_curve(rows[:2]).G.tolist() == values[:2]
    assert read_curve(([0.25], [1.5])).G.tolist() == [1.5]
    for bad in ((z, values[:2]), [], 3, None, np.ones((2, 2, 2)), rows * 1j, np.ones((3, 3))):
        with pytest.raises(ValueError, match="the array"):
            read_curve(bad)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no row of numbers"),
        ("0,25,1,5\n", "line 1: cannot tell"),
        ("z,H\n0.25,1.5\n", "cannot tell"),
        ("z,G\n0,25,1,5\n", "line 2: there are 4 cells"),
        ("0.25,oops\n0.5,2\n", "line 1: 'oops'"),
        ("0.25,1.5\n0.5\n", "line 2"),
        ("0.25\t1.5\n0.5\t1,200\n", "decimal point"),
        ("0,25;1,5\n0,5;1.200\n0,6;1300\n", "line 2: .* decimal comma"),
        ("z,G\n#DIV/0!,1\n0.5,2\n", "line 2: '#DIV"),
        ("z,G\nO.1,l.6\n0.5,2\n", "line 2"),
        ("1.5,0.25\n", "outside"),
        ("z,G\noops,1\n0.5,2\n", "line 2: 'oops'"),
        ("x,y\nn/a,1\n0.5,2\n", "line 2: 'n/a'"),
        ("0.25,1.5\n0.5,2\noops,3\n", "line 3: 'oops'"),
        ("a,0.25,oops\nb,0.5,2\nc,0.6,3\n", "line 1: 'oops'"),
        ("0.25,1.5\nsecond run\n0.5,2\n0.6,3\n", "line 2"),
        ("[[0.1 1.5]\n ...\n [0.5 2.5]\n [0.6 3.5]]", "line 2: '...'"),
        ("{{0.1, 1.5},\n {0.5,\n 2.5}, {0.6, x}}", "line 3: 'x'"),
        ("0.1 1.5 0.01\n0.2 1.6 0.01\n0.3 1.7 0.01\n", "which of 3 columns"),
        ("z,G,g\n0.25,1.5,2.5\n", "2 columns named G"),
        ("z,G\n0.25,1.5\n0.5,2\n0.25,4.5\n", "line 4: z = 0.25 has a second G"),
        ("z\0,\0G\0", "UTF-16"),
    ],
)
def test_ambiguous_tables_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        curve_in(text.encode())


def test_a_numpy_file_is_never_unpickled_and_may_be_cut_short():
    for content in (saved_by(np.save, np.array([{}])), saved_by(np.save, np.ones((9, 2)))[:-8]):
        with pytest.raises(ValueError, match="NumPy file"):
            curve_in(content)


def test_rows_at_the_ends_may_hold_anything_and_a_row_may_repeat():
    assert curve_in(b"0;1\n0,5;2,5\n0,5;2,5\n1;#DIV/0!\n").G[-2] == 2.5


@pytest.mark.parametrize("limit", ["MAX_LINES", "MAX_CELLS"])
def test_a_table_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(table_text, limit, 10)
    with pytest.raises(ValueError, match="limit"):
        curve_in(b"0.5,1\n" * 11)


@pytest.mark.parametrize(
    ("cells", "rounding"),
    [
        ("1.318242 1.5 27.000001", [5e-7, 5e-7, 5e-7]),  # six decimals
        ("1.31824 1.5 2700.01", [5e-6, 5e-6, 5e-3]),  # six digits
        ("1.30e-3 1.50e+0 2.70e+1", [5e-6, 5e-3, 5e-2]),
        ("1/3 2/3 4/3", [2**-55, 2**-54, 2**-53]),  # only that of a float64
        ("1.10000002384185791 1.5 3", [2**-24, 2**-24, 2**-23]),  # a float32, printed in full
    ],
)
def test_rounding_as_printed(cells, rounding):
    table = Table.parse(cells.replace(" ", "\n").encode(), "table")
    assert table.rounding(0) == pytest.approx(rounding, rel=1e-12, abs=0)


def test_a_column_for_each_run_and_a_long_table():
    wide = Table.parse(b"z,0,1,2\n0.25,1.5,1.6,1.7\n0.5,2.5,2.6,nan\n", "table")
    assert (wide.names, wide.data_columns()) == (("z", "0", "1", "2"), [0, 1, 2, 3])
    long = Table.parse(b"Run z G\n0 0.25 1.5\n0 0.5 2.5\n1 0.25 1.6\n", "table")
    second = long.select(long.column(long.find("run")) == 1)
    assert read_curve(second).G.tolist() == [1.6]


@given(
    arrays(float, st.tuples(st.integers(1, 6), st.integers(1, 6)), elements=st.floats(0.01, 0.99)),
    st.sampled_from([",", ", ", ";", "\t", " ", " | "]),
    st.sampled_from(["", "A title, of 2026", "x1 x2"]),
)
def test_numbers_come_back_as_saved(tmp_path_factory, values, separator, header):
    path = tmp_path_factory.getbasetemp() / "numbers"
    np.savetxt(path, -values, delimiter=separator, header=header, comments="")
    assert np.array_equal(read_numbers(path), -values)


def test_a_table_of_integers_has_no_row_numbers(tmp_path):
    (tmp_path / "numbers").write_text("0,1\n1,5\n2,7\n")
    assert read_numbers(tmp_path / "numbers").tolist() == [[0, 1], [1, 5], [2, 7]]


def test_check_takes_rows_for_columns(cli, tmp_path):
    z = np.arange(1, 25) / 40
    np.savetxt(tmp_path / "rows.txt", [z, case("gff-boson").G(z)])
    assert cli("check --case gff-boson", tmp_path / "rows.txt").status == 0


def test_a_mistyped_error_is_refused_and_an_empty_one_is_zero(tmp_path):
    file = tmp_path / "curve.csv"
    file.write_text("z,G,error\n0.2,1.1,0.01\n0.4,1.2,\n0.6,1.3,0.02\n")
    assert read_curve(file).error.tolist() == [0.01, 0, 0.02]
    file.write_text("z,G,error\n0.2,1.1,0.01\n0.4,1.2,O.01\n0.6,1.3,0.02\n")
    with pytest.raises(ValueError, match="line 3"):
        read_curve(file)
