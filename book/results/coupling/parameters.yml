pairs:
- esl-esl
- esl-bcct
- esl-pasture
- bcct-bcct
- bcct-pasture
- pasture-pasture
repeats: 30
svm_repeats: 5
seed: 0
single_shares:
- 0.8
- 0.4
- 0.1
- 0.02
train_share: 0.5
n_jobs: -1
scheduler: ''
