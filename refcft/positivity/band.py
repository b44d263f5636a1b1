"""A calibrated error band, cut down to a proven window.

The two say different things. The window is proven to hold every unitary G. The band is only
measured to hold the truth most of the time. What lies in both is as likely to hold the truth as
the band was, and may be far narrower.
"""

import numpy as np

from refcft._base.types import Array
from refcft.positivity.places import float_places
from refcft.positivity.projection import Refinement
from refcft.positivity.window import Window

SAME_POINT = 1e-10  # points so near, relatively, differ only by how they were rounded to decimals


def within_window(G: Array, centre: Array, error: Array, window: Window) -> tuple[Array, Array]:
    """An estimate and its error, such that the estimate +- the error lies inside the window.

    G: an estimate at the window's points. It moves no more than it must.
    centre, error: the band. All of it that is inside the window stays covered.

    >>> from types import SimpleNamespace
    >>> window = SimpleNamespace(lower=np.array([2.0]), upper=np.array([6.0]))
    >>> G, error = within_window(np.array([2.0]), np.array([2.0]), np.array([1.0]), window)
    >>> G.tolist(), error.tolist()
    ([2.5], [0.5])
    """
    lower, upper = window.lower, window.upper
    least, most = np.maximum(centre - error, lower), np.minimum(centre + error, upper)

    # A band that misses the window is proven wrong. Then only the window is left.
    is_wrong = least > most
    least = np.where(is_wrong, lower, least)
    most = np.where(is_wrong, np.where(np.isfinite(upper), upper, 2 * G + error), most)

    # To reach `most` without passing `lower`, G must be at least halfway between those; and so on.
    G = np.clip(G, (lower + most) / 2, (least + upper) / 2)
    return G, np.maximum(G - least, most - G)


def between_points(
    refinement: Refinement, proven_at: Array, proven: Array, at: Array, centre: Array, error: Array
) -> tuple[Array, Array]:
    """The same estimate and error at any points `at`, where no window need have been proven.

    proven_at, proven: points, and the two rows that `within_window` gave there.
    centre, error: the band at `at`.

    The estimate is the refinement plus a shift, which is interpolated as a share of H. Only at a
    proven point, or its image under crossing, does the window narrow the band.
    """
    problem = refinement.window.problem
    nodes, node_factor = float_places(problem, proven_at)
    nodes, first = np.unique(nodes, return_index=True)
    node_G, node_error = (proven / node_factor)[:, first]
    node_H = (refinement(proven_at) / node_factor)[first] - 1
    share = np.divide(node_G - 1, node_H, out=np.ones(len(nodes)), where=node_H > 0)

    z, factor = float_places(problem, at)
    H = refinement(at) / factor - 1
    G = factor * (1 + H * np.interp(z, nodes, share))

    nearest = np.interp(z, nodes, np.arange(len(nodes))).round().astype(int)
    is_proven = np.isclose(z, nodes[nearest], rtol=SAME_POINT, atol=0)
    return G, np.where(is_proven, factor * node_error[nearest], abs(G - centre) + error)
