pairs:
- esl-pasture
methods:
- two_classifiers
- one_classifier
- tri_training
- self_training
- batch
- online
- likelihood
- oracle
- logit_two_classifiers
- logit_self_training
- logit_batch
- logit_exact
- logit_oracle
- constant
- logistic
- svm
- ordinal
sources: []
repeats: 1
protocols:
- pair_first
- subject_first
train_shares:
- 0.5
single_share: 0.4
sample_factor: 0.2
stretch: true
svm_c:
- 1.0
- 10.0
- 100.0
svm_gamma:
- 0.04
- 0.2
- 1.0
unit: range
seed: 0
second_seed: false
n_jobs: 1
scheduler: ''
