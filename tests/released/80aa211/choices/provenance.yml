format: 1
notebook: choices
protocol: choices
sha256:
  pasture.arff: 8fe7cf3b9fde2daf4d0d62c8aeb4f060d68d7667233a3d1fdcb9c43c1359f901
  mcl/datasets/data/pollen.csv.gz: ff03953e1eaa384c84b5033a1ab2b9525e6e7dc7a4e7375844a409aa94cabf2c
versions:
  python: 3.11.7
  mcl-learn: 1.2.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
- choices.html
- choices.ipynb
- comparisons.csv
- curves.csv
- parameters.yml
- results.csv
