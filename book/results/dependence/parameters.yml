labels_per_class: 15
map_labels:
- 2
- 3
- 5
- 10
- 15
- 25
penalties:
- .inf
- 1.0
rounds: 30
repeats: 10
seed: 0
taxa: []
dependences:
- 0.0
- 0.25
- 0.5
- 0.75
- 1.0
taxa_sets: 20
repeats_per_set: 3
n_jobs: -1
scheduler: ''
