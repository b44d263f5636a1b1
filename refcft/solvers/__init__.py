"""The method of section 2 of arXiv:2604.18686, and two solvers that need no training.

In reading order: recipe, tables, mlp, loss, adam; then nodes and fused, which only make the same
step faster; train and ensemble; tangent_kernel and minimum_norm.
"""
