repeats: 10
train_crashes: 7800
train_bridges: 1000
few_graded: 50
graded:
- 0
- 20
- 50
- 150
- 500
seed: 0
n_jobs: -1
scheduler: ''
