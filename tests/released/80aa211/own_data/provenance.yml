format: 1
notebook: own_data
protocol: own_data
sha256:
  mcl/datasets/data/findings.csv: 1cb2c92f1a4fad466e76f41bec30d1495d1d206525c6aa6e76e38af8b89ab374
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
- results_trees.csv
