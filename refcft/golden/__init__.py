"""Checks for other people's code. docs/vectors.md is their manual.

Grading:

    check                       `check`, which tells what it was given and passes it on
    verdict                     what comes back
    vector, answers             the golden vectors, and answers to them
    curves                      a table of G, with `printed`, `mirror` and `interpolation`
    runs, ensemble              a whole training

Making the vectors, with `make golden`:

    question, build             from a formula to a vector; all of them, in order
    training, reference         the stages of training, and their formulas in mpmath
    blocks, correlators, measures, spectral, field_theory       the other stages
"""
