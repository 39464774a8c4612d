pairs:
- esl-esl
methods:
- two_classifiers
- one_classifier
- tri_training
- self_training
- batch
- online
- likelihood
- oracle
sources: []
repeats: 2
protocols:
- pair_first
- subject_first
train_shares:
- 0.5
single_share: 0.4
sample_factor: 0.2
stretch: false
svm_c:
- 10.0
svm_gamma:
- 0.2
unit: grades
seed: 0
second_seed: false
n_jobs: 1
scheduler: ''
