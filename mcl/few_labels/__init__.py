"""Our addition to paper B: naming and counting many rows from a few labels.

None of this is in either paper. The unlabelled rows are called the pool.

gaussians   Gaussian classes with one covariance, which both learners fit
lda         SemiSupervisedLDA, which predicts for the pool's own mix of classes
classifier  FewLabelClassifier, which favours no class and checks itself
components  the principal components of an embedding, as further features
confidence  a fitted FewLabelClassifier as plain numbers, and how sure a name is
counts      estimate_counts: each class's count, from a random sample of the pool
promise     what such a sample shows of each slide: counts, accuracy and confidence
"""
