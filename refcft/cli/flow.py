"""refcft flow: a Wetterich flow from one scale to another."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from refcft._base import files
from refcft._base.inputs import rational, within
from refcft._base.precision import FLOAT_DIGITS, mp
from refcft._base.text import table
from refcft.cli.report import Report
from refcft.flows import ETAS, SCHEMES, Flow, coupling_dimension, deep_uv_vertices, flow


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dim", required=True, help="the dimension d, which need not be whole")
    add("--k-from", required=True, help="the scale of the starting couplings; it may be 0")
    add("--k-to", required=True, help="the scale to reach, above or below")
    add("--scheme", choices=SCHEMES, default="symmetric", help="(default symmetric)")
    add("--order", help="keep the potential up to Psi^(2 ORDER) (default 3, as in the paper)")
    add("--components", default=1, help="the n of O(n) (default 1)")
    add("--eta", choices=ETAS, help="for the broken scheme (default radial, as in the paper)")
    add("--momenta", nargs="+", metavar="X", help="for deep-uv: the last vertices at p = X k")
    add("--points", default=21, help="the number of rows with k > 0 (default 21)")
    add("--output-dir", type=Path, help="write flow.csv and flow.png here")
    add = parser.add_argument_group("the start: couplings, or a minimum, or a network").add_argument
    add("--u2", help="U = u2 Psi^2/2! + u4 Psi^4/4! + u6 Psi^6/6!")
    add("--u4")
    add("--u6", help="(default 0)")
    add("--minimum", nargs="+", metavar="X", help="kappa, l2, l3, ... of the broken scheme")
    add("--width", help="take the exact couplings of a Gauss-net of this width; they hold at k = 0")
    add("--sigma-w", help="(default 1)")
    add("--sigma-b", help="(default 1)")


def run(args: argparse.Namespace) -> Report:
    if args.momenta and (args.scheme != "deep-uv" or args.order and rational(args.order) < 3):
        raise ValueError("--momenta needs --scheme deep-uv, at order 3 or more")
    momenta = [within(x, "momentum", 0, "1e6") for x in args.momenta or ()]
    kappa, couplings = _start(args)
    order = args.order
    if order is None and args.scheme != "untruncated" and len(args.minimum or ()) <= 3:
        order = 3
    options = {name: getattr(args, name) for name in ("components", "eta", "points")}
    ends = args.k_from, args.k_to
    result = flow(args.dim, couplings, *ends, args.scheme, order=order, kappa=kappa, **options)

    columns = {"k": result.k, **result.values}
    dim, legs = rational(args.dim), range(2, 2 * len(result.last) + 1, 2)
    dimensions = {f"u{n}": float(coupling_dimension(dim, n)) for n in legs}
    data: dict[str, Any] = {**columns, "errors": result.errors, "stopped": result.stopped}
    data["dimensions"] = dimensions
    lines = [table({**columns, "relative error": _relative_errors(result)}), ""]
    lines.append("powers of k: " + ", ".join(f"[{u}] = {x:g}" for u, x in dimensions.items()))
    if momenta and not result.stopped:
        data["vertices"] = _vertices(result, list(dimensions.values()), momenta)
        lines += ["", table(data["vertices"])]
    if result.stopped:
        lines.append(f"stopped {result.stopped}")
    if args.output_dir:
        from refcft.plots import png
        from refcft.plots.flows import flow_figure

        errors = {f"{name}_error": error for name, error in result.errors.items()}
        files.write_csv(args.output_dir / "flow.csv", columns | errors)
        figure = flow_figure({f"{args.scheme}, d = {args.dim}": result})
        files.write(args.output_dir / "flow.png", png(figure))
    return Report(data, "\n".join(lines), passed=not result.stopped)


def _start(args: argparse.Namespace) -> tuple[Any, list[Any]]:
    """kappa, if a minimum was given, and the couplings."""
    typed, network = [args.u2, args.u4, args.u6], [args.width, args.sigma_w, args.sigma_b]
    if any(typed) + any(network) + bool(args.minimum) == 1:
        if args.minimum:
            return args.minimum[0], args.minimum[1:]
        if args.u2 and args.u4:
            return None, typed if args.u6 else typed[:2]
        if args.width:
            from refcft.nnqft import canonical_couplings

            return None, list(canonical_couplings(args.dim, *(x or 1 for x in network)))
    raise ValueError("a flow needs exactly one start: --u2 with --u4, or --minimum, or --width")


def _relative_errors(result: Flow) -> list[str]:
    """The largest in each row. At a singularity only k has a meaning, and there is none."""
    errors, values = (np.array(list(x.values())) for x in (result.errors, result.values))
    worst = (errors / np.where(values == 0, 1, abs(values))).max(axis=0)
    return ["-" if np.isnan(x) else f"{x:.0e}" for x in worst]


def _vertices(result: Flow, dimensions: list[float], momenta: list[Any]) -> dict[str, list[float]]:
    """The dimensionful Gamma4(p, -p, 0, 0) and Gamma6(p, -p, 0, 0, 0, 0) in the last row."""
    m = mp(FLOAT_DIGITS)
    if result.k[-1] == 0:
        raise ValueError("--momenta are in units of k_to, which is 0; use a positive --k-to")
    units = [m.convert(result.k[-1]) ** power for power in dimensions]
    g = [u / unit for u, unit in zip(result.last, units, strict=True)]
    four, six = zip(*(deep_uv_vertices(m, g, m.convert(x)) for x in momenta), strict=True)
    return {
        "p/k": [float(x) for x in momenta],
        "Gamma4": [float(x * units[1]) for x in four],
        "Gamma6": [float(x * units[2]) for x in six],
    }
