seed: 0
repeats: 2
n_jobs: 1
scheduler: ''
taxa: []
images: ''
crop: 0.5
images_per_class: 196
labels_per_class:
- 5
rounds: 3
selection: most_confident
threshold: 0.75
belief_threshold: 0.5
C: 10000.0
confusion: training
joint_view: false
