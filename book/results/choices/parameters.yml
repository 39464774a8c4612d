pairs:
- esl-esl
- esl-bcct
- esl-pasture
- bcct-bcct
- bcct-pasture
- pasture-pasture
repeats: 5
other_protocols:
- pair_first
- rows_once
pollen_repeats: 10
taxa: []
labels_per_class: 15
rounds: 30
C: .inf
seed: 0
n_jobs: -1
scheduler: ''
