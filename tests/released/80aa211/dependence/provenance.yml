format: 1
notebook: dependence
protocol: dependence
sha256:
  mcl/datasets/data/pollen.csv.gz: ff03953e1eaa384c84b5033a1ab2b9525e6e7dc7a4e7375844a409aa94cabf2c
  mcl/datasets/data/digits.csv.gz: e4757df9f826d25a8fad2bcad61177cc57952b3f3b8cd522533ba1729c008dfd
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
- dependence-diagnostic.png
- dependence-dial.png
- dependence-map.png
- dependence-rounds.png
- dependence.html
- dependence.ipynb
- map.csv
- parameters.yml
- results.csv
