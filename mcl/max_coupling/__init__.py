"""Paper A: a sample's label is the highest of its views' unseen grades.

- `base`: what its methods share, which is how they predict.
- `iterative`: two classifiers, self-training and the batch method.
- `online`: the on-line method.
- `tritraining`: its semi-supervised baseline.
"""
