pairs:
- pasture-pasture
repeats: 1
pollen_repeats: 1
taxa:
- alnus
- fagus
- picea
labels_per_class: 15
rounds: 1
C: inf
seed: 0
n_jobs: 1
scheduler: ''
