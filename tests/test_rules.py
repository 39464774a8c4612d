import numpy as np
from numpy.testing import assert_allclose

from mcl import rules

VIEWS = [[[0.05, 0.60, 0.35]], [[0.10, 0.35, 0.55]]]
RECORDS = [[[10, 0, 0], [0, 9, 1], [0, 3, 7]], [[10, 0, 0], [0, 9, 1], [0, 1, 9]]]


def test_product_rule_divides_by_the_prior():
    assert_allclose(
        rules.product_rule(VIEWS), np.array([[0.005, 0.21, 0.1925]]) / 0.4075
    )
    assert_allclose(
        rules.product_rule(VIEWS, [0.25, 0.5, 0.25]),
        np.array([[0.02, 0.42, 0.77]]) / 1.21,
    )
    three = rules.product_rule([[[0.5, 0.5]]] * 3, [0.8, 0.2])
    assert_allclose(three, [[1 / 17, 16 / 17]])


def test_max_rule():
    assert_allclose(rules.max_rule(VIEWS), np.array([[0.10, 0.60, 0.55]]) / 1.25)


def test_bayes_rule_reads_columns():
    assert_allclose(rules.bayes_rule(VIEWS, RECORDS), [[0, 0.25, 0.75]])


def test_one_zero_count_vetoes_a_class():
    assert_allclose(rules.bayes_rule(VIEWS, [np.eye(3), RECORDS[1]]), [[0, 1, 0]])
    assert_allclose(rules.bayes_rule(VIEWS, [np.eye(3), np.eye(3)]), [[0, 0, 0]])


def test_adaptive_rule_switches_below_the_threshold():
    bayes, product = rules.bayes_rule(VIEWS, RECORDS), rules.product_rule(VIEWS)
    assert_allclose(rules.adaptive_bayes_rule(bayes, product, 0.75), bayes)
    assert_allclose(rules.adaptive_bayes_rule(bayes, product, 0.76), product)
    assert_allclose(rules.adaptive_bayes_rule(0 * bayes, product, 0), product)


def test_total_conflict_gives_no_nan():
    conflict = [[[1.0, 0, 0]], [[0, 1.0, 0]]]
    assert_allclose(rules.product_rule(conflict), [[0.5, 0.5, 0]], atol=1e-12)
    assert_allclose(rules.max_rule(conflict), [[0.5, 0.5, 0]])
    assert_allclose(rules.bayes_rule(conflict, np.zeros((2, 3, 3))), [[0, 0, 0]])


def test_an_absent_view_has_no_say():
    views = [VIEWS[0], [[np.nan] * 3]]
    assert_allclose(rules.product_rule(views, [0.2, 0.3, 0.5]), VIEWS[0])
    assert_allclose(rules.max_rule(views), VIEWS[0])
    assert_allclose(rules.bayes_rule(views, RECORDS), [[0, 0.75, 0.25]])


def test_a_masked_view_is_absent():
    views = np.ma.MaskedArray(VIEWS, [[[0] * 3], [[1] * 3]])
    assert_allclose([rules.product_rule(views), rules.max_rule(views)], [VIEWS[0]] * 2)
    assert_allclose(rules.bayes_rule(views, RECORDS), [[0, 0.75, 0.25]])
