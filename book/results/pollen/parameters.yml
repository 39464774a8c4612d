taxa:
- matched
images: ''
labels_per_class:
- 15
- 25
repeats: 10
rounds: 30
min_pool_size: 0
images_per_class: 196
crop: 0.5
white: 0.0
selection:
- most_confident
- per_view
independent_views: true
threshold: 0.75
belief_threshold: 0.5
C: .inf
confusion: training
joint_view: false
seed: 0
second_seed: false
n_jobs: -1
scheduler: ''
