"""`exact` as users call it."""

import ast
import decimal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest

import refcft
from refcft import CATALOG, block_3d, case, exact, sl2_block


def test_typed_numbers_are_exact_and_floats_are_binary():
    thirds = exact("ising2d-ssee", ["0.1", "1/10", "1e-1", Fraction(1, 10), 0.1], 40)
    assert set(thirds[:4]) == {"1.002" + "7" * 35 + "8"}
    assert thirds[4] != thirds[0]


def test_floats_are_rounded_once_and_arrays_keep_their_shape():
    z = np.random.RandomState(0).uniform(size=(5, 4))
    rational = [float((2 - Fraction(x)) ** 2 / (4 - 4 * Fraction(x))) for x in z.flat]
    assert np.array_equal(exact("ising2d-ssee", z), np.reshape(rational, z.shape))
    assert isinstance(exact("ising2d-ssee", 0.5), float)


def test_the_remainder_survives_total_cancellation():
    assert case("gff-boson", delta=8).H("1e-12", 12) == "2.00000000002e-192"
    assert case("gff-boson", delta=100).H("1/9", 5) == "2.4099e-181"  # 8^-200


def test_a_thousand_digits():
    with mpmath.workdps(1010):
        assert exact("minimal", "1/2", 1000, m=3) == mpmath.nstr(
            mpmath.root(2, 4), 1000, strip_zeros=False
        )


def test_the_callers_precision_is_neither_read_nor_changed():
    expected = exact("tricritical-spin", "0.9", 40)
    with mpmath.workdps(4), ThreadPoolExecutor(3) as threads:
        assert set(threads.map(lambda _: exact("tricritical-spin", "0.9", 40), range(6))) == {
            expected
        }
        assert mpmath.mp.dps == 4


def test_threads_that_fill_the_caches_together_agree_with_one():
    jobs = [(name, digits) for digits in (37, 71) for name in ("thermal-gff", "ads2-bubble")]

    def work(job):
        return exact(job[0], "0.41", job[1]), refcft.block("0.4+0.2j", 3, 2, 3, job[1])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            together = list(threads.map(work, jobs))
    finally:
        sys.setswitchinterval(interval)
    assert together == [work(job) for job in jobs]


def test_the_callers_decimal_context_is_neither_read_nor_changed():
    expected = refcft.block("0.4+0.2j", "3.1", 2, "2.7", 30)
    with decimal.localcontext(decimal.Context(prec=3, traps=[decimal.Inexact])) as context:
        assert refcft.block("0.4+0.2j", "3.1", 2, "2.7", 30) == expected
        assert context.prec == 3 and not any(context.flags.values())


def test_blocks_where_scipy_fails():
    with mpmath.workdps(30):
        z = mpmath.mpf("0.91")
        euler = mpmath.quad(
            lambda t: (4 * t * (1 - t)) ** 39 / (1 - z * t) ** 40, mpmath.linspace(0, 1, 9)
        )
        expected = z**40 * euler / mpmath.beta(40, 40) / 4**39
    assert sl2_block("0.91", 40) == pytest.approx(float(expected), rel=1e-15)
    with pytest.raises(ValueError, match="odd"):
        block_3d(0.5, 5, 3)


def test_near_a_singular_point_the_digits_hold():
    near = "0.5" + "0" * 38 + "1"  # the pole is 1 / (2 delta - 1)
    assert exact("thermal-gff", "1/2", 10, delta=near) == "5.000000000e+39"


def test_an_exact_zero_is_a_clear_failure(cli):
    result = cli("exact gff-fermion --set delta=0 --at 0.3 --remainder --json")
    assert result.status == 1 and "exactly zero" in result.data["error"]


def test_approximations_say_so(cli):
    result = cli("exact ising3d-eeee --at 1/2 --digits 20 --json")
    assert result.data["approximate"] and 1e-3 < result.data["error"][0] < 0.1
    assert len(result.data["G"][0]) == 21 and "approximate" in result.err
    with pytest.warns(UserWarning, match="approximate"):
        exact("thermal-ising3d-ss", 0.5)


def test_an_approximation_prints_only_the_digits_that_its_error_supports(cli):
    data = cli("exact ising3d-eeee --at 1/2 --remainder --json").data
    assert (data["G"], data["H"]) == (["3.937"], ["2.937"])  # the error is 0.011
    assert "3.9368" not in cli("exact ising3d-eeee --at 1/2").out


def test_numbers_of_mpmath_and_numpy_are_points():
    expected = exact("minimal", ["0.25", "0.5+0.25j"], 25, m="3.5").tolist()
    for points in ([mpmath.mpf(0.25), mpmath.mpc(0.5, 0.25)], np.complex64([0.25, 0.5 + 0.25j])):
        assert exact("minimal", points, 25, m=mpmath.mpf(3.5)).tolist() == expected


def test_points_off_the_line(cli):
    data = cli("exact ising2d-eeee --at 1/2+0.4j 1/2:1/4 1/3 --digits 5 --remainder --json").data
    assert data["z"] == ["0.5+0.4j", "0.5:0.25", "0.33333333333333333"]
    assert data["G"] == ["0.84902", "1.6250", "1.3611"]  # 0.59^2 / 0.41, 3/2 * 13/12, (7/6)^2
    assert data["H"][0] == "-0.15098"


def test_the_list_marks_what_is_not_in_the_paper(cli):
    rows = cli("list --json").data["cases"]
    assert [row["name"] for row in rows] == list(CATALOG)
    added = {row["name"].split("-")[0] for row in rows if not row["from_paper"]}
    assert added == {"on", "o2", "torus", "annulus", "wilson"}
    assert cli("list").out.count("not in the paper") == 11


def test_the_command(cli):
    data = cli("exact gff-boson --set delta=-1/2 --at 1/4 2.5e-1 --digits 3 --json").data
    assert (data["z"], data["G"], data["approximate"]) == (["0.25"] * 2, ["8.00"] * 2, False)


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("minimal --at 0", "outside"),
        ("minimal --at nan", "nan"),
        ("minimal --at 1/0", "1/0"),
        ("minimal --at 0.5 --digits 1001", "1000"),
        ("minimal --at 0.5 --set m=-1", "singular"),
        ("minimal --at 0.5 --set m=1/2", "singular"),
        ("minimal --at 0.5 --set n=4", "takes m"),
        ("minimum --at 0.5", "try minimal"),
        ("thermal-gff --at 0.5 --set delta=1/2", "pole"),
        ("circle-thermal-ising3d-ss --at 1", "no formula"),
        ("ads2-bubble --at 0.5+0.1j", "off the line"),
        ("gff-fermion --at 0.2:0.3", "off the line"),
        ("lee-yang --at 0.5+0.1j --remainder", "line only"),
        ("ising3d-ssss --at 0.1:0.9", "too short"),
        ("circle-minimal --at 0.5+0.1j", "angle"),
        ("minimal --at 0.5:1.5", "zbar"),
        ("minimal --at 1e7j", "too large"),
        ("thermal-gff --at 0.5+101j", "limit"),
        ("torus-ising --at 0", "Im tau"),
        ("torus-ising --at 1+1j", "Im tau"),
        ("torus-ising --at 1 --remainder", "no H"),
        ("torus-boson --at 1 --set r2=0", "r2"),
        ("on-vector-t --at 0.5 --set n=0", "pole"),
    ],
)
def test_bad_input(refused, words, names):
    assert names in refused(f"exact {words}")


def test_no_literal_is_rounded_before_mpmath_sees_it():
    def is_number(node):
        return isinstance(node, ast.Constant) and isinstance(node.value, int | float)

    formulas = "blocks free ising3d minimal moduli partition perturbative thermal".split()
    for path in (Path(refcft.__file__).parent / "oracles" / f"{name}.py" for name in formulas):
        for node in ast.walk(ast.parse(path.read_text())):
            assert not (is_number(node) and isinstance(node.value, float)), (path, node.lineno)
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
                assert not (is_number(node.left) and is_number(node.right)), (path, node.lineno)


def test_list_and_exact_load_no_heavy_library():
    code = (
        "import sys; from refcft.cli import main; main(['list']); "
        "main(['exact', 'minimal', '--at', '0.5']); "
        "sys.exit(bool({'scipy', 'matplotlib', 'autograd', 'hypothesis'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
