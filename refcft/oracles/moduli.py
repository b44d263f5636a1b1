"""Moduli such as |z|, continued to the real square, where zbar is not the conjugate of z."""

from collections.abc import Callable

from refcft._base.precision import Context, Real


def modulus(m: Context, z: Real, zbar: Real | None) -> Real:
    """|z|, which in general is sqrt(z zbar)."""
    if zbar is None:
        return abs(z)
    return m.sqrt(m.re(z * zbar))


def distances(m: Context, z: Real, zbar: Real | None) -> tuple[Real, Real]:
    """|z| and |1 - z|, which are the square roots of the cross-ratios u and v."""
    if zbar is None:
        return abs(z), abs(1 - z)
    return modulus(m, z, zbar), modulus(m, 1 - z, 1 - zbar)


def modulus_squared(m: Context, f: Callable[[Real], Real], z: Real, zbar: Real | None) -> Real:
    """|f(z)|^2, which in general is f(z) f(zbar)."""
    if zbar is None:
        return abs(f(z)) ** 2
    return m.re(f(z) * f(zbar))
