"""Our addition to paper A: a case has many parts, and the worst sets its label.

The estimators
    `logit` has MaxOfPartsLogit and `boosting` has MaxOfPartsBoosting, which take a row
    for each part. `view_logit` has MaxCoupledLogit, which takes paper A's rows of
    views. `by_case` lets scikit-learn's searches treat a case, packed by `bags`, as one
    sample.
What they share
    `base` reads the parts, and `row_per_part` adds the methods of the first two.
    `cases` groups the rows, and `part_grades` checks the parts' known grades.
    `identifiability` decides whether a model may grade parts at all.
Inside the logits
    `logit_mixin` is what the two have in common. It calls `logit_fit` to learn, and
    `case_effect` to join the parts of a case. Their likelihood is in `mcl.ordinal`.
Inside the trees
    `ensemble` boosts the `trees` on the likelihood in `composite`, and `copula` joins
    the parts of a case.
Simpler rivals, and tuning
    `batch` is paper A's batch method for parts, `pooling` makes one row of a case, and
    `patterns` fits a model for each pattern of views. `curves` is a learner with a
    smooth curve for each column. `tuning` picks a logit's settings in folds of cases.
"""
