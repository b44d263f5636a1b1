"""What unitarity adds: proven bounds on G and on OPE weights, and a better estimate.

docs/positivity.md derives all of it. The files are in three groups:

    the proof     certificate, with assumptions, places, descendants, blocks, bernstein, interval
    the search    programme, with columns and simplex. No bound relies on these
    the results   window, projection, band, saved
"""

from refcft.positivity.assumptions import require_positivity
from refcft.positivity.certificate import Certificate, verify
from refcft.positivity.projection import Refinement, refine
from refcft.positivity.saved import save, verify_file
from refcft.positivity.window import WeightBounds, Window, bound

__all__ = [
    "Certificate",
    "Refinement",
    "WeightBounds",
    "Window",
    "bound",
    "refine",
    "require_positivity",
    "save",
    "verify",
    "verify_file",
]
