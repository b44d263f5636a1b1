"""The true correlators and blocks, to any number of digits.

    cases.py, catalog.py     what users call, and the table of cases
    free, minimal, ...       the formulas, one family to a file
    blocks, radial           conformal blocks; float_blocks has them in float64, for the solvers
    digits, interpolant      from a formula to rounded numbers, one at a time or a million

A formula is a function `f(m, z, *parameters)`, where the arithmetic `m` is an mpmath context. Only
integer literals appear in it: Python would round 0.3 or 2 / 3 before mpmath saw it.

A formula that is known off the line z = zbar takes `zbar` too. If that is left out, it is the
conjugate of z. Equation and section numbers are those of arXiv:2604.18686.
"""
