seed: 0
repeats: 1
n_jobs: 1
scheduler: ''
train_share: 0.1
n_samples: 60
single_shares:
- 0.4
