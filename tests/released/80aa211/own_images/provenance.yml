format: 1
notebook: own_images
protocol: own_images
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
- accuracy.csv
- model.json
- own_images-counts.png
- own_images.html
- own_images.ipynb
- parameters.yml
- predictions.csv
- results.csv
- to_label.csv
