"""refcft flow: a Wetterich flow from one scale to another."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np

from refcft._base import files
from refcft._base.files import Json
from refcft._base.inputs import Number, rational, within
from refcft._base.precision import FLOAT_DIGITS, mp
from refcft._base.text import table
from refcft._base.types import Array, Estimate
from refcft.cli.report import Report, add_figure_format
from refcft.flows import ETAS, SCHEMES, Flow, coupling_dimension, deep_uv_vertices, flow

PAPER_ORDER = 3
# The options of each way to start. The first is the one that it cannot do without.
STARTS = (("u2", "u4", "u6"), ("minimum",), ("width", "sigma_w", "sigma_b"), ("measured",))


def configure(parser: ArgumentParser) -> None:
    """The options of the verb."""
    add = parser.add_argument
    add("--dim", required=True, help="the dimension d, which need not be an integer")
    add("--k-from", required=True, help="the scale of the starting couplings; it may be 0")
    add("--k-to", required=True, help="the scale to reach, above or below")
    add("--scheme", choices=SCHEMES, default="symmetric", help="(default symmetric)")
    add("--order", help="keep the potential up to Psi^(2 ORDER) (default 3, as in the paper)")
    add("--components", default=1, help="the n of O(n) (default 1)")
    add("--eta", choices=ETAS, help="for the broken scheme (default radial, as in the paper)")
    add("--momenta", nargs="+", action="extend", metavar="X", help="deep-uv: vertices at p = X k")
    add("--points", default=21, help="the number of rows with k > 0 (default 21)")
    add("--output-dir", type=Path, help="write flow.csv and the figure here")
    add_figure_format(parser)

    add = parser.add_argument_group("start from couplings, or from a minimum").add_argument
    add("--u2", help="U = u2 Psi^2/2! + u4 Psi^4/4! + u6 Psi^6/6!")
    add("--u4")
    add("--u6", help="(default 0)")
    add("--minimum", nargs="+", action="extend", metavar="X", help="broken: kappa, l2, l3, ...")

    add = parser.add_argument_group("or from a Gauss-net, at k = 0").add_argument
    add("--width", help="take the exact couplings of this width")
    add("--sigma-w", help="(default 1)")
    add("--sigma-b", help="(default 1)")
    add("--measured", metavar="FILE", help="take those in the JSON of 'moments --samples'")
    add(
        "--start",
        choices=("canonical", "authors"),
        help="the canonical field's couplings (default), or the recipe of the paper's code",
    )


def run(args: Namespace) -> Report:
    """Solve the flow, and add what the options ask for beside it."""
    momenta = _momenta(args)
    kappa, couplings = _start(args)
    order = args.order
    given = len(args.minimum or couplings)
    if order is None and args.scheme != "untruncated":
        order = max(given, PAPER_ORDER)
    result = flow(
        args.dim,
        couplings,
        args.k_from,
        args.k_to,
        args.scheme,
        order=order,
        components=args.components,
        eta=args.eta,
        kappa=kappa,
        points=args.points,
    )

    columns = {"k": result.k, **result.values}
    errors = {"errors": result.errors, "truncation_errors": result.truncation_errors}
    if args.measured:
        errors["start_errors"] = result.start_errors
    legs = range(2, 2 * len(result.last) + 1, 2)
    dimensions = {f"u{n}": float(coupling_dimension(rational(args.dim), n)) for n in legs}
    extras: Json = {"stopped": result.stopped, "dimensions": dimensions}
    powers = ", ".join(f"[{name}] = {power:g}" for name, power in dimensions.items())
    parts = [str(result), f"Powers of k: {powers}"]

    if args.start == "authors":
        from refcft.nnqft import along_authors_flow

        u2, u4 = result.values["u2"], result.values["u4"]
        sigma_w, network_u4 = along_authors_flow(args.dim, u2, u4[0])
        columns |= {"sigma_w": sigma_w, "network_u4": network_u4}
        compared = {name: columns[name] for name in ("k", "sigma_w", "u4", "network_u4")}
        parts.append(f"The flow's u4, and that of a network with sigma_w(k)\n{table(compared, 6)}")
    if momenta and not result.stopped:
        extras["vertices"] = _vertices(result, list(dimensions.values()), momenta)
        parts.append(table(extras["vertices"]))
    if args.output_dir:
        _write(args, result, columns, errors)
    return Report(columns | errors | extras, "\n\n".join(parts), passed=not result.stopped)


def _momenta(args: Namespace) -> list[Fraction]:
    if not args.momenta:
        return []
    if args.scheme != "deep-uv" or rational(args.order or PAPER_ORDER) < PAPER_ORDER:
        raise ValueError("--momenta needs --scheme deep-uv, at order 3 or more")
    if rational(args.k_to, "k_to") == 0:
        raise ValueError("--momenta are in units of k_to, which is 0; use a positive --k-to")
    return [within(x, "momentum", 0, "1e6") for x in args.momenta]


def _start(args: Namespace) -> tuple[Number | None, Sequence[Number | Estimate]]:
    """kappa, if a minimum was given, and the couplings."""
    ways = [way for way in STARTS if any(getattr(args, name) is not None for name in way)]
    lacks_u4 = args.u2 is not None and args.u4 is None
    if len(ways) != 1 or getattr(args, ways[0][0]) is None or lacks_u4:
        raise ValueError(
            "a flow needs exactly one start: --u2 with --u4, or --minimum, --width or --measured"
        )
    if args.width is not None or args.measured is not None:
        return None, _network_couplings(args)
    if args.start:
        raise ValueError("--start applies only to a network; give --width or --measured")
    if args.minimum:
        return args.minimum[0], args.minimum[1:]
    return None, [u for u in (args.u2, args.u4, args.u6) if u is not None]


def _network_couplings(args: Namespace) -> Sequence[Number | Estimate]:
    if rational(args.k_from, "k_from") != 0:
        raise ValueError(
            f"a network's couplings hold at k = 0, not at k = {args.k_from}; use --k-from 0"
        )
    if rational(args.components, "components") != 1:
        raise ValueError(f"a network has one output, not {args.components}; leave out --components")
    if args.measured is not None:
        return _measured(args.measured, args.start or "canonical", rational(args.dim, "dim"))

    from refcft.nnqft import authors_couplings, canonical_couplings

    couplings = authors_couplings if args.start == "authors" else canonical_couplings
    sigmas = [1 if sigma is None else sigma for sigma in (args.sigma_w, args.sigma_b)]
    return couplings(args.dim, args.width, *sigmas)


def _measured(path: str, start: str, dim: Fraction) -> list[Estimate]:
    """The couplings that `refcft moments --samples` found, with their errors."""
    content = files.read_json(path)
    if content.get("starts") == {}:
        raise ValueError(
            f"{path} has no start for a flow; that needs samples of a gauss net that passed, "
            "and no cutoff"
        )
    try:
        couplings = [Estimate(float(u), float(error)) for u, error in content["starts"][start]]
        measured_dim = content["dim"]
    except (KeyError, TypeError, ValueError):
        raise ValueError(
            f"{path} is not the JSON of 'refcft moments --samples'; give that"
        ) from None
    if measured_dim != dim:
        raise ValueError(f"{path} was measured in d = {measured_dim}; use that --dim")
    return couplings


def _vertices(result: Flow, dimensions: list[float], momenta: list[Fraction]) -> Json:
    """The dimensionful Gamma4(p, -p, 0, 0) and Gamma6(p, -p, 0, 0, 0, 0) in the last row.

    Their errors add up the changes as each of u2, u4 and u6 is moved by its own.
    """
    m = mp(FLOAT_DIGITS)
    units = [m.convert(result.k[-1]) ** power for power in dimensions[:3]]

    def vertices(couplings: Array) -> Array:
        g = [u / unit for u, unit in zip(couplings.tolist(), units, strict=True)]
        in_units_of_k = np.array([deep_uv_vertices(m, g, m.convert(x)) for x in momenta])
        return (in_units_of_k * units[1:]).astype(float).T

    last = np.array(result.last[:3])
    moves = np.diag([result.total_error(name)[-1] for name in ("u2", "u4", "u6")])
    four, six = vertices(last)
    with np.errstate(invalid="ignore"):  # an unknown error stays unknown
        changes = [abs(vertices(last + move) - [four, six]) for move in moves]
    four_error, six_error = np.sum(changes, axis=0)
    columns = {"Gamma4": four, "Gamma4_error": four_error, "Gamma6": six, "Gamma6_error": six_error}
    return {"p/k": [float(x) for x in momenta], **columns}


def _write(args: Namespace, result: Flow, columns: Json, errors: dict[str, Json]) -> None:
    from refcft.plots import save
    from refcft.plots.flows import flow_figure

    with_errors = dict(columns)
    for kind, by_name in errors.items():
        with_errors |= {f"{name}_{kind.removesuffix('s')}": x for name, x in by_name.items()}
    files.write_csv(args.output_dir / "flow.csv", with_errors)
    label = f"{args.scheme}, $d = {float(rational(args.dim)):g}$"
    figure = flow_figure({label: result}, against_network=args.start == "authors")
    save(figure, args.output_dir / f"flow.{args.figure_format}")
