format: 1
notebook: table1
protocol: table1
code: ed6e28aab6340e067dc30412440084f4d089388ccdde24a45e18ad9647d1de91
sha256:
  pasture.arff: 8fe7cf3b9fde2daf4d0d62c8aeb4f060d68d7667233a3d1fdcb9c43c1359f901
versions:
  python: 3.11.7
  mcl-learn: 2.0.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
  comparisons.csv: ff9e18a233f753790db1089bc8f542b89710f03f29cb0aeab26fb846cb36e6d5
  parameters.yml: 3eacbdb5d16960b71ad2a56a1e5b1b403038fd1d4e222f624c309a2aac42e886
  results.csv: 2787d1aceba8cb85bb7295e7e16e44f5427a0b31d8c463458c45213b0677280d
  scales.csv: 7aad5d11d293c0d023d4baa55ff2d6b5563d1aecce34ea60d2a8e7b8fcbde900
  table1-methods.pdf: 60ff656ff36c0fa78b2a03b895201aca3cc9c4ee9e6584c223af54ba0052d2be
  table1-methods.png: f886a54254f7138f83de95fe739c5513e6dd3f947743eba5ef5e676a0ad98cde
  table1.html: f5861235c10c4a256110292a023c746954bf60216467ec1d14a6f46cbca3d613
  table1.ipynb: cf1954c9a6d1eacd5c0eab69f26b5b2fabbc1995686bed253c1e57359e6113f1
  table1.tex: 32428b39d94f1e72e00ef5c5147466fb17fe2b73270847b09e0796e15f4ff747
