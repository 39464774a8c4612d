taxa:
- alnus
- picea
- fagus
labels_per_class: 15
map_labels:
- 3
rounds: 1
repeats: 1
penalties:
- 1.0
dependences:
- 0.0
- 1.0
taxa_sets: 1
repeats_per_set: 1
seed: 0
n_jobs: 1
scheduler: ''
