"""Paper A: a sample's label is the highest of its views' unseen grades.

Read the files in this order. The sections are the paper's.

- `base`: how all its methods predict, by the maximum of the views' grades (section 2).
- `iterative`: two classifiers (4.2), self-training (3.1) and the batch method (3.3).
- `online`: the on-line method (3.2).
- `tritraining`: the semi-supervised baseline (4.2).

Three arrays recur. `present[i, v]` says whether row i has view v. `codes[i]` is the
label of row i, counted from 0 for the lowest grade. `grades[i, v]` is the code that
view v predicts for row i.
"""
