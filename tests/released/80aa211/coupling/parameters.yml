pairs:
- esl-esl
single_shares:
- 0.4
train_share: 0.5
repeats: 2
svm_repeats: 1
seed: 0
n_jobs: 1
scheduler: ''
