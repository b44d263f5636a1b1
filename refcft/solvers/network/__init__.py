"""The training of solvers/plain.py, made fast. Read that file first: the numbers are the same.

Five things make it fast.

    Nodes     The network is run on a dozen or two nodes, and interpolated to the grid.
    Coarse    The mean over the grid is a weighted sum over far fewer points (solvers/tables.py).
    Stacks    Several networks take their steps together, so NumPy is called less often (stack.py).
    By hand   The gradient is written out, into arrays that are made once (stack.py, adam.py).
    Legs      Training goes in legs of 500 steps, which any worker can take (train.py, ensemble.py).
"""
