"""Categories by name, going into a Dirichlet model and coming out of it."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import bayeslib as bl

PLAIN = bl.DirichletCategorical([1, 1, 1])
COLOURS = bl.DirichletCategorical({"red": 1, "green": 2, "blue": 3})
FACES = bl.DirichletCategorical({1: 1, 2: 1, 3: 2})
SEEN = ["blue", "red", "blue"]


@pytest.mark.parametrize(
    "data",
    [
        {"labels": SEEN},
        {"labels": [2, 0, 2]},
        {"labels": pd.Series(SEEN, dtype="category")},
        {"labels": pl.Series(SEEN, dtype=pl.Categorical)},
        {"labels": pd.DataFrame({"colour": SEEN})},
        {"counts": [1, 0, 2]},
        {"counts": Counter(SEEN)},
        {"counts": pd.Series(SEEN).value_counts()},
        {"counts": pd.DataFrame({"colour": SEEN}).value_counts()},
    ],
)
def test_categories_however_given(data):
    expected = bl.DirichletCategorical({"red": 2, "green": 2, "blue": 5})
    assert COLOURS.update(**data) == expected
    assert COLOURS.log_evidence(**data) == approx(np.log(3 / 6 * 1 / 7 * 4 / 8))


def test_a_category_that_was_never_seen_counts_zero():
    counts = pd.Series([2, 2, 0]).value_counts()
    assert PLAIN.update(counts=counts) == bl.DirichletCategorical([2, 1, 3])
    assert bl.DirichletCategorical(counts.reindex([2, 1, 0], fill_value=5)) == (
        bl.DirichletCategorical([1, 5, 2])
    )


def test_names_come_out():
    posterior = COLOURS.update("blue")
    assert posterior.categories == ("red", "green", "blue")
    assert repr(posterior).endswith("{'red': 1, 'green': 2, 'blue': 4})")
    next_one = posterior.predictive()
    assert next_one.pmf("blue") == next_one.pmf(2) == approx(4 / 7)
    assert next_one.logpmf(["green", "red"]) == approx(np.log([2 / 7, 1 / 7]))
    assert next_one.rvs(random_state=0) in posterior.categories
    assert np.mean(next_one.rvs(4000, random_state=0) == "blue") == approx(4 / 7, 0.1)


def test_numbers_as_names_are_never_positions():
    next_roll = FACES.update([1, 1]).predictive()
    assert next_roll.pmf([0, 1, 2, 3]) == approx([0, 3 / 6, 1 / 6, 2 / 6])
    assert next_roll.mean() == approx(11 / 6)


def test_counts_name_the_categories_of_a_prior_without_names():
    counts = pd.Series({"b": 4, "c": 2, "a": 1})
    assert PLAIN.update(counts=counts).predictive().pmf("b") == approx(0.5)
    with pytest.warns(UserWarning, match="The prior has no names"):
        bl.DirichletCategorical([1, 2, 3]).update(counts=counts)
    in_order = pd.Series([4, 2, 1], index=[1, 2, 3])
    with pytest.warns(UserWarning, match="become the categories 0 to 2"):
        assert PLAIN.update(counts=in_order) == bl.DirichletCategorical([5, 3, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: COLOURS.update(["red", "pink"]), "labels[1] is 'pink'"),
        (lambda: COLOURS.update(["red", None]), "labels[1] is None"),
        (lambda: COLOURS.update(counts={"pink": 1}), "counts[0] is 'pink'"),
        (lambda: COLOURS.update({"red": 2}), "totals go in counts="),
        (lambda: COLOURS.predictive().pmf("pink"), "x is 'pink'"),
        (lambda: FACES.update([0]), "the categories are [1, 2, 3]"),
        (lambda: PLAIN.update(SEEN), "name the categories"),
        (lambda: PLAIN.update(counts=Counter(SEEN)), "name the categories"),
        (lambda: PLAIN.update(counts={3: 4, 1: 2, 2: 1}), "name the categories"),
        (lambda: PLAIN.update(counts=pd.Series([1, 2], [0, 0])), "twice"),
    ],
)
def test_refusals_say_what_and_where(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call()
