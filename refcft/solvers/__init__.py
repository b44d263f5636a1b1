"""The ways to find a correlator. Start with plain.py.

plain           section 2 of arXiv:2604.18686, whole, in one file
recipe          the settings of a training
known, tables   what is known of G, and the same on a grid
mlp, loss       the network and the loss, for any problem
run             the outcome of one training, or of one direct solve
curves          from finished runs to G, at any points
network/        the training of plain.py, made fast, and for many networks at once
nodes           interpolation, which is what makes it fast
tangent_kernel, minimum_norm    section 3: two solvers that need no training
spectral/       our own method, which also gives every other its error bar
"""
