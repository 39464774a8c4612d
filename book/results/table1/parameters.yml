pairs:
- esl-esl
- esl-bcct
- esl-pasture
- bcct-bcct
- bcct-pasture
- pasture-pasture
methods: []
repeats: 10
seed: 0
protocols:
- rows_once
- subject_first
train_shares:
- 0.5
- 0.1
single_share: 0.4
sample_factor: 1.0
stretch: false
sources: []
svm_c:
- 1.0
- 10.0
- 100.0
svm_gamma:
- 0.04
- 0.2
- 1.0
unit: grades
n_jobs: -1
scheduler: ''
