repeats: 1
train_crashes: 400
train_bridges: 150
few_graded: 20
graded:
- 0
- 20
seed: 0
n_jobs: 1
scheduler: ''
