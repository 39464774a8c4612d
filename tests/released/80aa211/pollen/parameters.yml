taxa:
- alnus
- picea
- fagus
images: ''
labels_per_class:
- 15
repeats: 2
rounds: 1
min_pool_size: 0
images_per_class: 196
crop: 0.5
white: 0.0
selection: most_confident
threshold: 0.75
belief_threshold: 0.5
C: 10000.0
confusion: training
joint_view: false
seed: 0
second_seed: true
n_jobs: 1
scheduler: ''
