format: 1
notebook: own_data
code: dce9dd7fed87031751757f89bb3612c32ed05460029408662f454179a7e57605
sha256:
  tests/released/73f2d76/table_guessed/table.csv: b1af880859ca02a46931c4b6606edebc040e5883ef27c4139549556bc3e45214
versions:
  python: 3.11.7
  mcl-learn: 2.0.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
  comparisons.csv: 7e08a7f1d5f4e9856aad2ba73f29948530886c2ac63418fc0252ae94be5cad55
  model.json: dbc9b907f93518bd0eb4019dc9dd11ad01b12862c0df960d66bef5f59442cdeb
  parameters.yml: 3c40de28edc521ecf911e12e3dfe1402acadac4ef4fffff2b98d2e9edc5d2bf2
  predictions.csv: 88ae5dd81627c3ddcf25ecdd6a3b389a521b22576d97dfc96438cb6652ff2a60
  results.csv: 091d1147eeb09dd2ac788eb2db1611be118a5a191a67909aa97db2a3a00ee7ee
  results_curves.csv: 9594965d52bb43055d1634c9e3ff2af6a7823bb4a2e78ebf92c6fbd9c554ff81
