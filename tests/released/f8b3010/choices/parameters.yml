seed: 0
repeats: 1
n_jobs: 1
scheduler: ''
pairs:
- pasture-pasture
taxa: []
labels_per_class: 15
pollen_repeats: 2
rounds: 2
