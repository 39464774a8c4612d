format: 1
notebook: max_coupling
protocol: max_coupling
sha256: {}
versions:
  python: 3.11.7
  mcl-learn: 1.2.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
- max_coupling-batch.png
- max_coupling-likelihood.png
- max_coupling-self-training.png
- max_coupling-truth.png
- max_coupling.html
- max_coupling.ipynb
- parameters.yml
- results.csv
