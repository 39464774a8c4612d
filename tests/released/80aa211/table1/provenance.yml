format: 1
notebook: table1
protocol: table1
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
- parameters.yml
- results.csv
- scales.csv
- table1-methods.png
- table1.html
- table1.ipynb
- table1.tex
