format: 1
notebook: choices
protocol: choices
code: 75fb59c840c7d2b8a5f2be4ec243a19ba26227f07b4666a5315618524376072f
sha256:
  pasture.arff: 8fe7cf3b9fde2daf4d0d62c8aeb4f060d68d7667233a3d1fdcb9c43c1359f901
  pollen.csv.gz: ff03953e1eaa384c84b5033a1ab2b9525e6e7dc7a4e7375844a409aa94cabf2c
versions:
  python: 3.11.7
  mcl-learn: 2.0.0
  numpy: 2.4.6
  scipy: 1.17.1
  scikit-learn: 1.9.1
  pandas: 3.1.2
  pillow: 13.0.0
files:
  choices.html: bbe9db7df71e8218630656a44a754ba9246ffb2eb9034067a5b405acb83ba6bb
  choices.ipynb: 293c13417f11af11c525370b16b024611a15d03d10eabecf55e157d2bb72b2fd
  comparisons.csv: ff016c95368fcaf528ca3f80ec32fb78d81dfa1b8a37b4319c20b94a93f5a6da
  curves.csv: a47592b0398edf8913545baf5930228dfe5f09143195ab73913cc871f21b26e0
  parameters.yml: eb2e94dc3a8f992d0aff8569e04f668395c8a6bbf24145d076e685ae17e5aea8
  results.csv: eaf2e6a027006deaa55d5162b4e0fb62e0660e8410a60bbea9df706545540ad9
