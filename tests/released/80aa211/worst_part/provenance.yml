format: 1
notebook: worst_part
protocol: worst_part
sha256:
  STATS19_road_casualties_2019-Jun2024.csv: 7ae75822b7ee9d2808abb239a372573909c65fd1ae4664a5e4f89d88b8417d5c
  24fluna_992007-20160909121509.txt: 174fc509c365eb268db0ece1648faa1d87185f0d534be544792ab6565e2dd544
  MD17.txt: b73c26f092cc04d78aa70abaf1f26a456bd745551265a06edb5dda9bd93be26e
versions:
  python: 3.11.7
  mcl-learn: 1.2.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
- calibration.csv
- comparisons.csv
- parameters.yml
- results.csv
- simulation.csv
- trees.csv
- trees_calibration.csv
- worst_part-bridge-calibration.png
- worst_part-crash-calibration.png
- worst_part-dependence.png
- worst_part-graded-bridges.png
- worst_part.html
- worst_part.ipynb
