format: 1
notebook: own_data
protocol: own_data
sha256:
  mcl/datasets/data/bridges.csv: c5d2c0b43a9c36fe64ddb4e21649e2d2fd1c4641564542a2a35a2d21e3d1ffc8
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
