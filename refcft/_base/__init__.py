"""Plumbing that knows no physics. None of it is public.

    types       the few type names that every part shares
    inputs      numbers as users type them, kept exact
    points      points off the line, with their z and zbar
    precision   arithmetic to any number of digits
    formula     formulas written as text
    quadrature  Gauss rules
    streams     random numbers
    text        tables for people to read
    files       reading, and writing without loss
    parallel    workers, and their progress
    worker      what each of them runs

Bad input raises ValueError everywhere in the package, with one line that gives the value, the rule
and the way out. A computation that cannot reach its accuracy raises ArithmeticError.
"""
