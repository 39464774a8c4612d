"""The one list of the names that `mcl` offers. `as` tells type checkers that they are public."""

from mcl import features as features
from mcl import rules as rules
from mcl.coupled.boosting import MaxOfPartsBoosting as MaxOfPartsBoosting
from mcl.coupled.by_case import CaseClassifier as CaseClassifier
from mcl.coupled.by_case import split_cases as split_cases
from mcl.coupled.iterative import MaxCoupledClassifier as MaxCoupledClassifier
from mcl.coupled.likelihood import MaxCoupledLogit as MaxCoupledLogit
from mcl.coupled.online import OnlineMaxCoupledClassifier as OnlineMaxCoupledClassifier
from mcl.coupled.parts import MaxOfPartsLogit as MaxOfPartsLogit
from mcl.coupled.parts import case_scorer as case_scorer
from mcl.scoring import labeled_scorer as labeled_scorer
from mcl.scoring import neg_grade_error as neg_grade_error
from mcl.semisupervised.cotraining import CoTrainingClassifier as CoTrainingClassifier
from mcl.semisupervised.counts import estimate_counts as estimate_counts
from mcl.semisupervised.diagnostic import DependentViewsWarning as DependentViewsWarning
from mcl.semisupervised.diagnostic import error_correlation as error_correlation
from mcl.semisupervised.few_labels import FewLabelClassifier as FewLabelClassifier
from mcl.semisupervised.lda import SemiSupervisedLDA as SemiSupervisedLDA
from mcl.semisupervised.logistic import NewtonLogisticRegression as NewtonLogisticRegression
from mcl.semisupervised.tritraining import TriTrainingClassifier as TriTrainingClassifier
from mcl.views import stack_views as stack_views
