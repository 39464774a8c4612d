format: 1
notebook: own_data
protocol: own_data
sha256:
  tests/released/80aa211/table_codes/table.csv: d720d5a90aa1636c450abb1f5c42c9ab47e07162de855326a0194189167ddf51
versions:
  python: 3.11.7
  mcl-learn: 1.2.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
- comparisons.csv
- model.json
- model.npz
- odds_ratios.csv
- own_data-errors.png
- own_data.html
- own_data.ipynb
- parameters.yml
- predictions.csv
- results.csv
