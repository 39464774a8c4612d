"""Paper B: the classifiers of two views label rows for each other.

- `cotraining`: the rounds of co-training.
- `selection`: which unlabelled rows a round labels.
- `view_models`: the classifier of one view, and its confusion matrix.
- `answers`: what the paper's curves score, round by round.
- `logistic` and `newton`: the paper's learner.
- `diagnostic`: a check of its assumption that the views err independently.
"""
