seed: 0
repeats: 2
n_jobs: 1
scheduler: ''
taxa: []
labels_per_class: 15
rounds: 2
penalties:
- 1.0
dependences:
- 0.0
- 1.0
taxa_sets: 3
repeats_per_set: 1
