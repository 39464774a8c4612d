format: 1
notebook: coupling
protocol: coupling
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
- comparisons.csv
- coupling-headline.png
- coupling.html
- coupling.ipynb
- parameters.yml
- results.csv
