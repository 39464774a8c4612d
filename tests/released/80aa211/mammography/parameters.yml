repeats: 1
train_share: 0.2
n_samples: 50
single_shares:
- 0.4
seed: 0
n_jobs: 1
scheduler: ''
