data: mcl/datasets/data/findings.csv
label: patient grade
views:
- - size
  - margin
  - calcified
grades:
- '1'
- '2'
- '3'
- '4'
subject: ''
method: trees
case: patient
part_grades:
- finding grade
shared:
- age
empty: lowest
correlated: false
dependence: estimate
id_column: ''
nominal: []
verbatim: []
missing: []
skip: []
sheet: ''
encoding: utf-8-sig
decimal: ''
folds: 2
repeats: 1
seed: 0
n_jobs: 1
scheduler: ''
