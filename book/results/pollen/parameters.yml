labels_per_class:
- 15
- 25
selection:
- most_confident
- per_view
rounds: 30
repeats: 10
independent_views: true
seed: 0
C: .inf
threshold: 0.75
belief_threshold: 0.5
confusion: training
joint_view: false
min_pool_size: 0
taxa:
- matched
images_per_class: 196
images: ''
crop: 0.5
white: 0.0
n_jobs: -1
scheduler: ''
