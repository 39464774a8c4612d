data: tests/released/80aa211/table_codes/table.csv
label: grade
views:
- - a
- - b
grades:
- '0'
- '1'
- '2'
subject: ''
method: ''
case: ''
part_grades: []
shared: []
empty: error
correlated: false
dependence: 0.0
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
