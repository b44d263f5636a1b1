"""The training of solvers/plain.py, made fast. Read that file first: the numbers are the same."""
