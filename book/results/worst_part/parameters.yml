repeats: 10
seed: 0
train_crashes: 7800
train_bridges: 1000
few_graded: 50
graded:
- 0
- 20
- 50
- 150
- 500
n_jobs: -1
scheduler: ''
