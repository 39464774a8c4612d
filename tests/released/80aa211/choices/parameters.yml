pairs:
- pasture-pasture
repeats: 1
pollen_repeats: 1
taxa:
- alnus
- picea
- fagus
labels_per_class: 15
rounds: 1
seed: 0
n_jobs: 1
scheduler: ''
