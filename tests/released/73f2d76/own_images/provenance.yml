format: 1
notebook: own_images
protocol: own_images
code: 6163ed0f588f3a085ec24b85c7a73b31aa50b2e268c0ec035f1811de4c3ac91d
sha256: {}
started_in: ..
versions:
  python: 3.11.7
  mcl-learn: 2.0.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
  accuracy.csv: 3040709c310c9c11f6aa3b11c507735d5c0c925e8aa38a08116f06749de32b98
  model.json: f201e87525bd72449def3fa70fd64bbfb03b9d5d4be3181c02df86a5f4c5ab5a
  own_images-counts.pdf: 6bbac083618e827e775fba1465a75040ea9c5e1351c9c8ca26d6a78e719e96a1
  own_images-counts.png: 9b2402a16e290318c9a99787f7b98895b35af268140ec9370f68ab4e86708d21
  own_images.html: 66463d3148c9e5b20fe173bcb6a58ef71f4c09d50f351fcf02c6630210a590c5
  own_images.ipynb: b8d8e45809405ff62d0e40534e90619d1e4fec511dc412277d1a8d484e0b41fa
  parameters.yml: 0f536f2537c4f45ca81153f25374451ae26c0841ff2bd1cb4b56bc5a6f6b4c20
  predictions.csv: 51fab3fcd8bb7799048a8edb914cf04a4a021ec10d4f13b201e9c3b670b4e197
  results.csv: 86e8a801f956a4fa12ad1e37f3fef02074f159ad5288c6668bf4c73e06f47219
  to_label.csv: c908a23fc29af8f16cadb9d173c52c0368486a8822b256276484a5315609b5b2
