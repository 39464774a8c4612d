run: ''
n_jobs: -1
scheduler: ''
