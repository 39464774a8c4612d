repeats: 10
naming_repeats: 6
seed: 0
taxa: []
labels_per_class: 15
n_jobs: -1
scheduler: ''
