pairs:
- esl-esl
- esl-bcct
- esl-pasture
- bcct-bcct
- bcct-pasture
- pasture-pasture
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
repeats: 10
protocols:
- pair_first
- subject_first
train_shares:
- 0.5
- 0.1
single_share: 0.4
sample_factor: 1.0
stretch: false
svm_c:
- 1.0
- 10.0
- 100.0
svm_gamma:
- 0.04
- 0.2
- 1.0
unit: grades
seed: 0
second_seed: false
n_jobs: -1
scheduler: ''
