seed: 0
method: ''
verbatim: []
missing: []
skip: []
sheet: ''
encoding: utf-8-sig
decimal: ''
data:
- tests/released/73f2d76/table_guessed/table.csv
label: state
views:
- - a
- - b
grades: []
subject: ''
case: ''
part_grades: []
shared: []
empty: error
correlated: auto
dependence: auto
id_column: ''
nominal: []
insist: []
folds: 2
repeats: 1
n_jobs: 1
scheduler: ''
