"""The questions about conformal blocks."""

from collections.abc import Iterator

from refcft._base.files import Json
from refcft._base.precision import Context, Real
from refcft.golden.correlators import SPECIAL
from refcft.golden.question import Question
from refcft.oracles.blocks import diagonal_block, radial_block, rho

FOUR_TO_H = "a block normalised by 4^h"
LARGE_H = "SciPy's hyp2f1, which is unreliable at large h"

SL2 = [(0.125, 2.0**-30), (1.0, 0.5), (2.5, 1 - 2.0**-20), (30.0, 0.90625), (40.0, 0.90625)]
IN_3D = [(1.40625, 0), (3.0, 2), (5.03125, 4), (13.03125, 12)]  # dimension, spin
GENERAL = [  # dim, dimension, spin
    (2.0, 0.25, 0),
    (2.0, 2.0, 2),  # a conserved current
    (2.5, 4.75, 4),
    (3.0, 0.5625, 0),  # just above the pole at the unitarity bound
    (3.0, 3.0, 2),
    (4.0, 9.5, 6),
    (6.0, 21.0, 2),
    (2.0, -0.375, 0),  # below the unitarity bound
]
POINTS: dict[str, list[tuple[complex, complex]]] = {  # z and zbar, for each kind of point
    "line": [(0.25, 0.25), (0.875, 0.875), (2.0**-12, 2.0**-12)],
    "square": [(0.1875, 0.875), (0.625, 2.0**-16), (0.5, 0.5 + 2.0**-22)],
    "complex": [(z, z.conjugate()) for z in (0.5 + 0.375j, -2 - 0.5j, 1.25 + 1.5j, 0.125j)],
}


def questions() -> Iterator[Question]:
    """Those of the stages `blocks` and `blocks-general`."""
    for h, z in SL2:
        id, hint = f"blocks/sl2/{h}/{z:.7g}", LARGE_H if h > 20 else ""
        yield Question(id, {"h": h, "z": z}, _sl2, SPECIAL, [FOUR_TO_H], hint=hint)
    for dimension, spin in IN_3D:
        for z in (2.0**-20, 0.5, 0.96875):
            inputs: Json = {"dimension": dimension, "spin": spin, "z": z}
            id = f"blocks/3d/{dimension}/{spin}/{z:.7g}"
            yield Question(id, inputs, _in_3d, SPECIAL, [FOUR_TO_H])

    for kind, points in POINTS.items():
        for i, (dim, dimension, spin) in enumerate(GENERAL):
            for k in (i % len(points), (i + 1) % len(points)):  # two of the points, in turn
                inputs = {"dim": dim, "dimension": dimension, "spin": spin}
                for name, point in zip(("z", "zbar"), points[k], strict=True):
                    inputs[name] = [point.real, point.imag]
                id = f"blocks-general/{kind}/{dim}/{dimension}/{spin}/{k}"
                yield Question(id, inputs, _general, SPECIAL, [FOUR_TO_H])


def sl2_block(m: Context, z: Real, h: Real) -> Real:
    """k_h(z) as a series in rho, which is how a port in floats must sum it."""
    r = rho(m, z)
    return (4 * r) ** h * m.hyp2f1(m.one / 2, h, h + m.one / 2, r**2)


def _normalised(block: Real, dimension: Real, mistake: str) -> list[Real]:
    return [block / 4**dimension if mistake == FOUR_TO_H else block]


def _sl2(m: Context, v: Json, mistake: str = "") -> list[Real]:
    return _normalised(sl2_block(m, v["z"], v["h"]), v["h"], mistake)


def _in_3d(m: Context, v: Json, mistake: str = "") -> list[Real]:
    block = diagonal_block(m, v["z"], v["dimension"], v["spin"], 3)
    return _normalised(block, v["dimension"], mistake)


def _general(m: Context, v: Json, mistake: str = "") -> list[Real]:
    z, zbar = m.mpc(*v["z"]), m.mpc(*v["zbar"])
    block = radial_block(m, z, zbar, v["dimension"], v["spin"], v["dim"])
    return _normalised(block, v["dimension"], mistake)
