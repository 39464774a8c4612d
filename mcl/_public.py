"""The one list of the names that `mcl` offers.

`as` tells type checkers that a name is public.
"""

from mcl import features as features
from mcl import rules as rules
from mcl.co_training.answers import answers_by_round as answers_by_round
from mcl.co_training.cotraining import CoTrainingClassifier as CoTrainingClassifier
from mcl.co_training.diagnostic import DependentViewsWarning as DependentViewsWarning
from mcl.co_training.diagnostic import error_correlation as error_correlation
from mcl.co_training.logistic import (
    NewtonLogisticRegression as NewtonLogisticRegression,
)
from mcl.few_labels.classifier import FewLabelClassifier as FewLabelClassifier
from mcl.few_labels.counts import estimate_counts as estimate_counts
from mcl.few_labels.lda import SemiSupervisedLDA as SemiSupervisedLDA
from mcl.max_coupling.iterative import MaxCoupledClassifier as MaxCoupledClassifier
from mcl.max_coupling.online import (
    OnlineMaxCoupledClassifier as OnlineMaxCoupledClassifier,
)
from mcl.max_coupling.tritraining import TriTrainingClassifier as TriTrainingClassifier
from mcl.parts.bags import split_cases as split_cases
from mcl.parts.boosting import MaxOfPartsBoosting as MaxOfPartsBoosting
from mcl.parts.by_case import CaseClassifier as CaseClassifier
from mcl.parts.logit import MaxOfPartsLogit as MaxOfPartsLogit
from mcl.parts.view_logit import MaxCoupledLogit as MaxCoupledLogit
from mcl.scaling import ViewScaler as ViewScaler
from mcl.scoring import labeled_scorer as labeled_scorer
from mcl.scoring import neg_grade_error as neg_grade_error
from mcl.seeds import task_rng as task_rng
from mcl.views import stack_views as stack_views
