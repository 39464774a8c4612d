seed: 0
repeats: 2
n_jobs: 1
scheduler: ''
pairs:
- esl-esl
protocols:
- pair_first
- subject_first
train_shares:
- 0.5
single_share: 0.4
sample_factor: 0.2
stretch: false
svm_c:
- 1.0
- 10.0
svm_gamma:
- 0.2
unit: grades
