repeats: 10
seed: 0
train_share: 0.5
n_samples: 400
single_shares:
- 0.8
- 0.4
- 0.1
- 0.02
n_jobs: -1
scheduler: ''
