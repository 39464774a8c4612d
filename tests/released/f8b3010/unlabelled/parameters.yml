seed: 0
repeats: 2
n_jobs: 1
scheduler: ''
taxa:
- alnus
- betula
- corylus
- fagus
- picea
- pinus
- poaceae
- quercus
- salix
- urticaceae
- carpinus
labels_per_class: 5
