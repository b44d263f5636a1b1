"""How good an answer is, and how often its error bar holds the truth.

correlators          exact correlators that the papers do not treat
orders               the same with logarithms or a source
partition_functions  the same on a torus or an annulus
families             random problems made of them: one set to design on, and one to score on
scores               errors, bands and coverage of a method on a family
"""
