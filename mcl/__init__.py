"""Learning from two or more views, as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mcl import datasets as datasets
    from mcl import features, rules
    from mcl.coupled.boosting import MaxOfPartsBoosting
    from mcl.coupled.by_case import CaseClassifier, split_cases
    from mcl.coupled.iterative import MaxCoupledClassifier
    from mcl.coupled.likelihood import MaxCoupledLogit
    from mcl.coupled.online import OnlineMaxCoupledClassifier
    from mcl.coupled.parts import MaxOfPartsLogit, case_scorer
    from mcl.scoring import labeled_scorer, neg_grade_error
    from mcl.semisupervised.cotraining import CoTrainingClassifier
    from mcl.semisupervised.counts import estimate_counts
    from mcl.semisupervised.diagnostic import DependentViewsWarning, error_correlation
    from mcl.semisupervised.few_labels import FewLabelClassifier
    from mcl.semisupervised.lda import SemiSupervisedLDA
    from mcl.semisupervised.logistic import NewtonLogisticRegression
    from mcl.semisupervised.tritraining import TriTrainingClassifier
    from mcl.views import stack_views

__version__ = "2.0.0"

__all__ = [
    "CaseClassifier",
    "CoTrainingClassifier",
    "DependentViewsWarning",
    "FewLabelClassifier",
    "MaxCoupledClassifier",
    "MaxCoupledLogit",
    "MaxOfPartsBoosting",
    "MaxOfPartsLogit",
    "NewtonLogisticRegression",
    "OnlineMaxCoupledClassifier",
    "SemiSupervisedLDA",
    "TriTrainingClassifier",
    "case_scorer",
    "error_correlation",
    "estimate_counts",
    "features",
    "labeled_scorer",
    "neg_grade_error",
    "rules",
    "split_cases",
    "stack_views",
]

# Names are imported on first use, so that the command starts without scikit-learn.
_NAMES_BY_MODULE = {
    "coupled.boosting": ["MaxOfPartsBoosting"],
    "coupled.by_case": ["CaseClassifier", "split_cases"],
    "coupled.iterative": ["MaxCoupledClassifier"],
    "coupled.likelihood": ["MaxCoupledLogit"],
    "coupled.online": ["OnlineMaxCoupledClassifier"],
    "coupled.parts": ["MaxOfPartsLogit", "case_scorer"],
    "scoring": ["labeled_scorer", "neg_grade_error"],
    "semisupervised.cotraining": ["CoTrainingClassifier"],
    "semisupervised.counts": ["estimate_counts"],
    "semisupervised.few_labels": ["FewLabelClassifier"],
    "semisupervised.diagnostic": ["DependentViewsWarning", "error_correlation"],
    "semisupervised.lda": ["SemiSupervisedLDA"],
    "semisupervised.logistic": ["NewtonLogisticRegression"],
    "semisupervised.tritraining": ["TriTrainingClassifier"],
    "views": ["stack_views"],
}
_SUBMODULES = ["coupled", "features", "labels", "rules", "scoring", "semisupervised", "views"]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_SUBMODULES})


if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name in [*_SUBMODULES, "datasets"]:  # which dir() leaves out, as it needs an extra
            return import_module(f"mcl.{name}")
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                globals()[name] = getattr(import_module(f"mcl.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'mcl' has no attribute {name!r}")
