# The key to book/results, which each page shows at its foot. An entry explains a file, a
# column, or one file's column (FILE/COLUMN), in the page's own words. A page's entries
# take precedence over those of every page.

every page:
  parameters.yml: holds the parameters of this run.
  comparisons.csv: has a row for each comparison of two methods on this page.
  comparisons.csv/table: The group of comparisons, or the claim, to which the row belongs.
  comparisons.csv/what: The first of the two methods.
  comparisons.csv/against: The second.
  comparisons.csv/setting: The data and the settings on which they were compared.
  comparisons.csv/measure: What was measured, and in which unit.
  comparisons.csv/first: The first method's mean.
  comparisons.csv/second: The second method's mean.
  comparisons.csv/difference: The mean of the first less the second.
  comparisons.csv/margin: Half the width of the difference's 95% interval.
  comparisons.csv/verdict: Whether the first is clearly `better`, clearly `worse`, or neither.
  repeat: The random draw or split, counted from 0.
  accuracy: The share of test rows that were classified rightly, from 0 to 1.
  mae: The mean absolute error on the test samples, in grades.
  iteration: The round of co-training. Round 0 uses the given labels alone.
  labels_per_class: The number of labelled rows of each class.
  curve: One view alone (`view_1`, `view_2`), or the rule that combines them.
  views: >-
    `real`, or `independent` for the constructed views.
  selection: The rule that selects the rows to label.
  pair: The two data sets from which a sample's views come.
  single_share: The share of samples that have only one view.
  method: The method.
  value: The measure's value.

max_coupling:
  results.csv: has each method's score on the dozen samples.
  method: The method. `Baseline` is two classifiers.
  accuracy: The share of the plane that it grades rightly, from 0 to 1.

co_training:
  results.csv: has the adaptive Bayesian rule's accuracy after each round of the one run.

table1:
  results.csv: has each method's error in each repeat.
  scales.csv: has the number of grades of each pair.
  table1.tex: is the table in LaTeX.
  protocol: &protocol >-
    How the samples are drawn. `rows_once` uses each row once, `subject_first` tests on
    new subjects, and `pair_first` lets subjects recur.
  train_share: The share of the samples that is used for training.
  subset: &subset >-
    The test samples that are scored: `all`, those with a `single` view, or those with
    `both`.
  n_grades: The number of grades on the pair's scale.

table1_claims: &claims
  results.csv: has the verdict on each claim in each setting.
  claim: The claim's number on this page.
  setting: The data and the settings on which it was judged.
  verdict: Our verdict.
  ours: Our comparison that fits the claim least.
  published: The paper's own figures, where it gives them.
  errors.csv: has each method's error, averaged over the repeats.
  protocol: *protocol
  subset: *subset
  floor.csv: has the least error that can be expected on esl-esl.
  unit: How we read the paper's %.
  quantity: What the value is.
  floor.csv/value: Its size, in that unit.
  sampling.csv: compares the paper's printed rows with each reading of its sampling.
  row: The row of the paper's table.
  least_implied: The least share of two-view samples that best fits the row's printed errors.
  most_implied: The greatest such share.
  reading: How we read the paper's description of its samples.
  share: The share of two-view samples that this reading gives.
  cells_fit: How many of the row's five cells fit that share.

pollen:
  results.csv: >-
    has the curves on the real views. Each repeat is a mean over the sets of taxa.
  independent.csv: has the curves on the constructed views.
  baselines.csv: has the two classifiers that use no unlabelled image.
  baselines.csv/curve: The paper's `control`, or our `rival`.
  pollen.tex: is the table in LaTeX.

pollen_claims:
  <<: *claims
  readings.csv: has both ends of each curve, for each set of taxa.
  matrices: The number of confusion matrices that the Bayesian rules use.
  dataset: The set of taxa.
  supervised.csv: has the paper's control, which learns from all columns and only from labels.
  rival.csv: has our rivals, which also learn only from labels.
  rival.csv/curve: Which rival it is.
  labels: The number of labelled images of all classes together.
  abstentions.csv: has the share of images that Bayes does not answer, and what that costs it.
  images: The test images that are scored.
  percent: The percentage of them.
  seven.csv: has the curves on the seven harder taxa.

choices:
  results.csv: has each method's score under each choice.
  paper: A or B.
  choice: What differs from the book's own choices.
  pair: The two data sets, for paper A.
  method: >-
    The method, for paper A. For paper B it is a view or a rule after the last round, and
    `start` is the score before co-training.
  value: The error in grades for paper A, and the accuracy from 0 to 1 for paper B.
  curves.csv: has paper B's curves under each choice, averaged over the repeats.
  margin: Half the width of the accuracy's 95% interval.

coupling:
  results.csv: has the error of each learner under each coupling.
  patterns.csv: has the errors of the model per pattern.
  learner: The SVM, or the ordinal `logit`.
  coupling: >-
    How it uses the two-view samples. `none` leaves them out, `joined` joins the columns,
    `pattern` is the model per pattern, and `exact` is our likelihood.

worst_part: &parts
  results.csv: has the scores of the logits and their rivals.
  trees.csv: has the scores of the trees and their rivals, and some further measures.
  calibration.csv: counts how many of the logits' forecasts came true.
  trees_calibration.csv: counts how many of the trees' forecasts came true.
  data: The data set.
  method: >-
    The method. `likelihood` is the logit with independent parts, and `correlated` the logit
    with a case effect. `trees` choose their dependence, and `trees_0.4` assume 0.4. `blind`
    ones lack the old grades. `copied` and `sized` give each part its case's label, the
    latter with the case's size as a feature. An `oracle` is shown every part's grade.
  graded: The number of training cases whose parts' grades the method was shown.
  measure: >-
    What was measured, on `case` or `part`. `mae` is the error in grades, and `bias` the mean
    excess over the true grade. `worst_named` is how often the worst part was found. `given`
    means that the case's label was known. `dependence` is the one that was chosen.
  level: Whether the forecasts are of cases or of parts.
  bin: The tenth, from 0 to 9, in which the forecast probability of "worse than a grade" lies.
  forecasts: The number of forecasts in that bin.
  expected: The sum of their probabilities.
  observed: How many of them came true.
  simulation.csv: has the dependence that the trees chose for synthetic cases.
  sizes: The number of parts in a case.
  truth: The true dependence.
  chosen: The dependence that the trees chose.
  bias: The parts' mean excess over their true grade.

mammography:
  <<: *parts
  findings.csv: has the scores of the logits and their rivals, with every finding as a part.
  results.csv: has the scores of paper A's methods, with a mass and a calcification as views.
  logits.csv: has the scores of the methods that use an ordinal logit, on the two views.
  samples: >-
    `real` patients, or samples `constructed` by pairing findings.
  single_share: The share of constructed samples that have only one view.
  results.csv/method: The method.
  logits.csv/method: The method. `logit_exact` is our likelihood.
  results.csv/measure: &views >-
    `mae` is the error in grades: on `all` samples, on those with a `single` view or `both`,
    or on each `mass` or calcification (`calc`). `attribution` is how often the worse finding
    was named, without or `given` the label.
  logits.csv/measure: *views

dependence:
  map.csv: has the accuracy after adding each kind of rows to the labelled ones.
  results.csv: follows each run of co-training round by round.
  dataset: >-
    The data. `pollen_decoupled` is pollen with constructed views, and `random_taxa` is
    pollen of other taxa.
  case: The correlation of the synthetic views' noise, or the set of other taxa.
  C: The inverse strength of the penalty. `inf` is none.
  added: >-
    What was added: `nothing`, co-training's `pseudo_labels`, or rows with their true labels.
    Those are the rows that it selected, random rows of the same classes, or any random rows.
  rows_added: How many rows that was.
  pseudo_labels: The number of rows that this round labelled.
  pseudo_label_accuracy: The share of those labels that were right.
  error_correlation: The correlation between the two views' mistakes on the test rows.
  diagnostic: Its estimate from the labelled rows alone, before co-training.

unlabelled:
  naming.csv: has each learner's accuracy on the pools of POLEN23E.
  pool: >-
    The images, and how common each class is among them. `ranked` is 1 / rank, and `uneven`
    has five types only.
  features: >-
    The features. `paper` is paper B's texture, `grey` is texture and shape, and `both` is
    ours with the embedding. `log` means their logarithms.
  learner: >-
    The learner. `ours` is `FewLabelClassifier`. `labels_alone` and `lda` use no unlabelled
    image, and `all_labels` are told every label.
  naming.csv/accuracy: The share of the pool that was named rightly, from 0 to 1.
  untuned_accuracy: The same for the classes on which our learner was not tuned.
  expected: The accuracy per class that a run states before any answer.
  per_class: The mean of the classes' accuracies.
  rounds.csv: follows a reader who answers some images in each round.
  picks: Which images are answered. `sample` is a random sample, and then doubtful ones.
  round: The round of answers, counted from 0.
  rounds.csv/answers: The number of images answered so far.
  wrong: The share of the pool that still has a wrong name.
  per_class_overstated: The stated accuracy per class, less the true one.
  accuracy_overstated: The stated accuracy of all names, less the true one.
  covered: The share of classes whose interval holds their true count.
  rare_covered: The same for the rarer half of the classes.
  width: The intervals' width, as a share of that from the random sample alone.
  names: The number of images that the model named.
  sure: How many of those names it accepted.
  sure_right: How many accepted names were right.
  rare: How many accepted names were of the rarer classes.
  rare_right: How many of those were right.
  reliability.csv: counts the right names at each level of confidence.
  kind: Whether the confidence is `calibrated` or `raw`.
  from: The lower end of the bin of confidence.
  answers: The number of names in that bin.
  confidence: Their mean confidence.
  right: How many of them were right.
  unknown.csv: has the trials in which some classes of the pool have no label.
  known_accuracy: The accuracy on the classes that have labels.
  known_reviewed: The share of their images that are marked for review.
  unknown_reviewed: The same share for the classes without labels.
  auc: How well low confidence tells those images from the others. 0.5 is chance.
  results.csv: has the steps from paper B's design to ours, on the stand-in pollen.
  shrinkage: LDA's shrinkage, as tuned on other taxa.
  unlabeled_weight: The weight of an unlabelled image, tuned likewise.

own_data:
  results.csv: has each method's error in each fold of the cross-validation.
  results_curves.csv: has the smooth curves' error in each fold.
  results_trees.csv: has the trees' error in each fold.
  fold: The fold that was held out, counted from 0.
  cases: The number of cases that were scored in that fold.
  error: The mean absolute error in that fold, in grades.
  odds_ratios.csv: says how much each column raises its view's grade.
  view: The view, counted from 1.
  column: The column of the table.
  odds_ratio: The factor by which one more unit multiplies the odds of a higher grade.
  low: The lower end of its 95% interval.
  high: The upper end.
  weight: The logarithm of that factor, for one standard deviation of the column.
  predictions.csv: has the answer for each row of the table.
  row: The row's number in a spreadsheet.
  subject: Whom or what the row belongs to.
  label: The recorded label, if there is one.
  prediction: The model's answer.
  held_out_prediction: The answer of a model that had not seen this row.
  confidence: The probability that the answer is right.
  view_1_grade: View 1's own grade.
  view_2_grade: View 2's own grade.
  cause: The view that most probably has the predicted grade.
  cause_probability: The probability of that, if the prediction is right.
  label_cause: The view that most probably has the recorded label.
  probability_good: The probability of the grade good.
  probability_fair: The probability of the grade fair.
  probability_poor: The probability of the grade poor.
  review: Whether you should look at this row.
  reason: Why you should.

own_images:
  results.csv: has the counts of each class.
  results.csv/label: The class.
  labels: The number of its labelled images.
  held_out: How many of those were hidden in turn, as a check.
  held_out_right: How many of the hidden ones were named rightly.
  named: How many unlabelled images got this name.
  estimated: The class's estimated count, once you have answered a random sample.
  low: The lower end of the 95% interval.
  high: The upper end.
  to_review: How many of the named images are marked for review.
  answered: How many of its labels are your answers.
  accuracy.csv: has the expected share of right names.
  measure: >-
    `per_class` is the mean over the classes, and `accuracy` counts all names alike.
  predictions.csv: has the name of each image.
  file: The image's file.
  label: Your label, if it has one.
  prediction: The model's name for it.
  confidence: The probability that this name is right.
  runner_up: The next most probable name.
  review: Whether you should look at this image.
  reason: Why you should.
  copy_of: An earlier file with the same picture.
  slide: The slide that the image belongs to.
  to_label.csv: lists the images to answer next.
  to_label.csv/label: Left empty for your answer.
  why: Whether it belongs to the `random` sample, or its name is `doubtful`.
