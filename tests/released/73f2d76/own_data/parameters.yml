seed: 0
method: ''
verbatim: []
missing: []
skip: []
sheet: ''
encoding: utf-8-sig
decimal: ''
data:
- mcl/datasets/data/findings.csv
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
case: patient
part_grades:
- finding grade
shared:
- age
empty: lowest
correlated: auto
dependence: auto
id_column: ''
nominal: []
insist: []
folds: 2
repeats: 1
n_jobs: 1
scheduler: ''
