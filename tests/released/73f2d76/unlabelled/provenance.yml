format: 1
notebook: unlabelled
protocol: unlabelled
code: d4ab2ad4adf674e7a9700e98cc2360bb3f4ecd93cdfc497a7b446c388b635a63
sha256:
  pollen.csv.gz: ff03953e1eaa384c84b5033a1ab2b9525e6e7dc7a4e7375844a409aa94cabf2c
  polen23e.csv.gz: 2ba75273e675fdf7b047397319ad3a6c7f0dca7a87fed4190e837030dcbea6af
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
  comparisons.csv: a5e4379115450045e429afd18a606ed4974290898e1004a4fb37c8883b6de25f
  naming.csv: ccca0d2e06f2ae728c4d2fe8970490bf1ef69e4aa14fc90d3b002a5e10b21b4d
  parameters.yml: fca34618ae8add316b6f4c839a40b7973e938102baa618f0dece00bb34ea8f24
  reliability.csv: db0a456acf44346c94761600d3317d8e0990b83d4481013b4bccfdeff3af8154
  results.csv: 8d48f618b7df8c115b83365eea5fd639df7713cc34d563504c02043aa33a48ff
  rounds.csv: 38c2500605f6515e51965a63f9d3543c1ebd594e9dc21e79fae2b7b1c5c9f0cf
  unknown.csv: 74ca1653830dd1aed912b03ebbfcc744973fcfb8da18ec3bf4d27142492ed82b
  unlabelled-effort.pdf: add48aece3f477c6c5885a7296c59b99fe887356ca933a2001caa6a20d4cb5c8
  unlabelled-effort.png: 2bb39b8a1c9b36984b695b162ba293ffc7f08736368cca650d34860da0634dd3
  unlabelled-labels.pdf: 21ae5f5de267003199b02309e7e64ef2ce6abc2c842ef194a99fc450e7ed21cd
  unlabelled-labels.png: 79b6f03b4b8d00879c4c94d5cc4d5921e02c356f157d3dbeb8f6194be47745f4
  unlabelled-reliability.pdf: 10f31f3905fffaa1d30977e6827a5f494598a031d34259b07fa716723831dc92
  unlabelled-reliability.png: cd5cac9dc3dcbb9fce4c45639189a20126cf89389c0d05c8c30272412863c054
  unlabelled.html: 29a1dd5eacf5ca6392638cca8b30d0342a1d9a9f2af80c97e445930ee2b10e54
  unlabelled.ipynb: 8df95877badc0b56c259d9ff2782e95a508eba92d40743defa8e2a5deb6e95a2
