"""The smoothness measures of section 4 of arXiv:2604.18686, for any H on (0, 1/2].

Each takes a function of an array of z, or a `Profile`, which samples it once for all of them.

    seminorms.py, chebyshev.py, curvature.py    the measures
    profile.py, piecewise.py                    H as a piecewise polynomial in log z
    sums.py                                     the end z = 0: does an integral converge there?
    samples.py, small_z.py                      H from a table
    deformations.py                             the paper's families of crossing-symmetric functions
    diagnosis.py                                every measure of a case, a result or a table
    precise.py                                  the seminorms again, by a second route
"""

from refcft.smoothness.chebyshev import chebyshev, gamma
from refcft.smoothness.curvature import curvature
from refcft.smoothness.profile import Profile
from refcft.smoothness.seminorms import gagliardo, sobolev1, sobolev2
from refcft.smoothness.sums import Measurement

__all__ = [
    "Measurement",
    "Profile",
    "chebyshev",
    "curvature",
    "gagliardo",
    "gamma",
    "sobolev1",
    "sobolev2",
]
