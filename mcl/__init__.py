"""Learning from two or more views, as scikit-learn estimators."""

from mcl import features, rules
from mcl.coupled.iterative import MaxCoupledClassifier
from mcl.coupled.likelihood import MaxCoupledLogit
from mcl.coupled.online import OnlineMaxCoupledClassifier
from mcl.scoring import labeled_scorer, neg_grade_error
from mcl.semisupervised.cotraining import CoTrainingClassifier
from mcl.semisupervised.diagnostic import DependentViewsWarning, error_correlation
from mcl.semisupervised.lda import SemiSupervisedLDA
from mcl.semisupervised.logistic import NewtonLogisticRegression
from mcl.semisupervised.tritraining import TriTrainingClassifier
from mcl.views import stack_views

__version__ = "1.0.0"

__all__ = [
    "CoTrainingClassifier",
    "DependentViewsWarning",
    "MaxCoupledClassifier",
    "MaxCoupledLogit",
    "NewtonLogisticRegression",
    "OnlineMaxCoupledClassifier",
    "SemiSupervisedLDA",
    "TriTrainingClassifier",
    "error_correlation",
    "features",
    "labeled_scorer",
    "neg_grade_error",
    "rules",
    "stack_views",
]
