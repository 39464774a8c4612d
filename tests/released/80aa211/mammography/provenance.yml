format: 1
notebook: mammography
protocol: mammography
sha256:
  mass_case_description_train_set.csv: d1b4249fe0176a7531f27458e9f6bfa95dcc93886b249b5aa4db6ed82083bbbe
  mass_case_description_test_set.csv: bea24f508f2632944c856202a76e36a01aa6362f2c2f7a33f38b10ed1ea8de62
  calc_case_description_train_set.csv: f7e705ac8badaf4d637519b0f2324b1f6e540325ecabeab582806421273bfb45
  calc_case_description_test_set.csv: 1a94adc4290f020e92d8e987992fb48ddc256e7b71e8d8f5b7a96f2cdd645673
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
- findings.csv
- logits.csv
- mammography-calibration.png
- mammography-dependence.png
- mammography-single-view-share.png
- mammography.html
- mammography.ipynb
- parameters.yml
- results.csv
- trees.csv
- trees_calibration.csv
