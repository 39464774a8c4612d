"""Paper B: the classifiers of two views label rows for each other.

Read the first three in this order. The sections are the paper's.

- `cotraining`: the rounds of co-training (sections II and III.C).
- `selection`: which unlabelled rows a round labels.
- `mcl.rules`, one folder up: the rules that combine the views (section II.A).
- `view_models`: how the classifier of one view is fitted and asked.
- `answers`: the answers behind the paper's curves (section III.D).
- `logistic` and `newton`: the paper's classifier, and the solver that fits it.

Two files are not in the paper.

- `calibration`: probabilities that are less sure than the rules' beliefs.
- `diagnostic`: a check of the assumption that the views err independently.

Two arrays recur. `codes[i]` is the class of row i, counted from 0, or NO_LABEL.
`probabilities[v, i, c]` is what view v gives to class c for row i, or NaN if the row
lacks that view.
"""
