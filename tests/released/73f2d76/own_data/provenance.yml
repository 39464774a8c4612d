format: 1
notebook: own_data
code: dce9dd7fed87031751757f89bb3612c32ed05460029408662f454179a7e57605
sha256:
  mcl/datasets/data/findings.csv: 1cb2c92f1a4fad466e76f41bec30d1495d1d206525c6aa6e76e38af8b89ab374
versions:
  python: 3.11.7
  mcl-learn: 2.0.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
  comparisons.csv: f4daa9a6c5a8770699be37bb79b8a8d703e09e43b833817e417ce3b9443b45c9
  model.json: aa48d588c9014a1b2855c9a5b487ab24feb730a5b30a56865743eab6a5712f06
  odds_ratios.csv: b8583c052da9bf1ada19583723eb86b47aa1ee0ae49ed5061c9c18932d8b554e
  parameters.yml: 91f8ed9e516f2ee12f95f22158ee1ab3479ab790644382a3ad62f821b242792f
  predictions.csv: 3792cf7a2874fb53ce51a4e7e66c6714311898b039c76eeb2b4056d2cd9cd4e2
  results.csv: 0be8fd374bc3565294ac5c92ccf49fc06a1f8355847f7b08c715e3b542babe71
  results_curves.csv: 802658691bf7bfbe1543f8b12bffdc13fb5153785fae9eb5b159f83d102a43c6
  results_trees.csv: 661d33072ede50cc383fdc856af14fd406cdb47475ab277ce7f6aee38d5fb699
