"""The spectral method: an estimate of G with an error bar. It is ours, and not the paper's.

A network knows only that G is smooth. We know more: G is a sum of blocks, and crossing fixes
roughly how large their weights are. With a Gaussian prior on those weights, crossing and the
anchors are linear data, and both the answer and its error are one small linear solve.

docs/spectral.md derives it. The files, in reading order:

    regression   Gaussian regression, with no physics in it
    sizes        how large a weight is likely to be
    prior        the features on the line, and the hypotheses about their weights
    conditions   crossing and the anchors as data
    line         those put together; with operators and thermal, which add a few features
    plane        the same off the line
    estimate     what the rest of the package uses
"""
