"""`exact` as users call it."""

import ast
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
    assert "approximate" in result.err
    with pytest.warns(UserWarning, match="approximate"):
        exact("thermal-ising3d-ss", 0.5)


def test_the_command(cli):
    data = cli("exact gff-boson --set delta=-1/2 --at 1/4 2.5e-1 --digits 3 --json").data
    assert (data["z"], data["G"], data["approximate"]) == (["0.25"] * 2, ["8.00"] * 2, False)
    assert [row["name"] for row in cli("list --json").data["cases"]] == list(CATALOG)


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
    ],
)
def test_bad_input(refused, words, names):
    assert names in refused(f"exact {words}")


def test_no_literal_is_rounded_before_mpmath_sees_it():
    def is_number(node):
        return isinstance(node, ast.Constant) and isinstance(node.value, int | float)

    for path in Path(refcft.__file__).parent.glob("oracles/*.py"):
        if path.name in ("cases.py", "catalog.py", "radial.py", "float_blocks.py"):  # no mpmath
            continue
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
