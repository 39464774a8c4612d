format: 1
notebook: co_training
protocol: co_training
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
- co_training-cooccurrence.png
- co_training-loop.png
- co_training-masks.png
- co_training-rules.png
- co_training-textures.png
- co_training.html
- co_training.ipynb
- parameters.yml
- results.csv
