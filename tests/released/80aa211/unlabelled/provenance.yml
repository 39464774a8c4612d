format: 1
notebook: unlabelled
protocol: unlabelled
sha256:
  mcl/datasets/data/pollen.csv.gz: ff03953e1eaa384c84b5033a1ab2b9525e6e7dc7a4e7375844a409aa94cabf2c
  mcl/datasets/data/polen23e.csv.gz: 2ba75273e675fdf7b047397319ad3a6c7f0dca7a87fed4190e837030dcbea6af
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
- naming.csv
- parameters.yml
- reliability.csv
- results.csv
- rounds.csv
- unknown.csv
- unlabelled-ablation.png
- unlabelled-effort.png
- unlabelled-labels.png
- unlabelled-reliability.png
- unlabelled.html
- unlabelled.ipynb
