import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import bayeslib as bl

WINS = pd.Series({"east": 1, "north": 9, "west": 15})
GAMES = pd.Series({"east": 20, "north": 25, "west": 30})


@pytest.mark.parametrize("first", [pd.Series, dict])
@pytest.mark.parametrize("later", [pd.Series, dict])
def test_later_counts_find_their_groups(first, later):
    fit = bl.fit_rates(first(WINS), 20)
    a, b, backwards = fit.prior.a, fit.prior.b, later(WINS[::-1])
    again = fit.posterior.update(backwards, 20)
    assert again.names == ("east", "north", "west")
    assert_allclose(again.parameter.mean(), (a + 2 * WINS) / (a + b + 40))
    assert_allclose(again.parameter.mean(), [0.070, 0.447, 0.730], atol=5e-4)
    in_order = fit.posterior.log_evidence([1, 9, 15], 20)
    assert fit.posterior.log_evidence(backwards, 20) == in_order
    expected = GAMES * (a + WINS) / (a + b + 20)
    assert_allclose(fit.posterior.predictive(later(GAMES[::-1])).mean(), expected)


@pytest.mark.parametrize("method", ["pdf", "cdf", "sf", "logcdf"])
@pytest.mark.parametrize("pool", [bl.pool_rates, bl.pool_means])
def test_a_value_for_each_group_finds_its_group(pool, method):
    groups, values = pool(WINS, GAMES).groups, WINS / GAMES
    each = [getattr(groups[name], method)(value) for name, value in values.items()]
    assert_allclose(getattr(groups, method)(values[::-1]), each)


def test_numbers_in_another_order_may_mean_labels_or_positions():
    later = pd.Series([9, 1, 15]).sort_values()
    coins = bl.fit_rates(later.to_numpy(), 20).posterior
    sorted_coins = bl.fit_rates(later, 20).posterior
    for ask in (
        lambda: coins.update(later, 20),
        lambda: coins.predictive(later),
        lambda: coins.predictive(20).pmf(later),
        lambda: sorted_coins.update(later.reset_index(drop=True), 20),
        lambda: sorted_coins.parameter.cdf(pd.Series([0.1, 0.4, 0.7])),
    ):
        with pytest.raises(ValueError, match=r"either pairing.*dict\(.*to_numpy"):
            ask()
    assert coins.update(dict(later), 20) == coins.update([9, 1, 15], 20)
    counts = coins.predictive(20)
    assert_array_equal(counts.pmf(dict(later)), counts.pmf([9, 1, 15]))


@pytest.mark.parametrize("dtype", [float, "Int64"])
def test_a_missing_label_names_a_group(dtype):
    wins = WINS.set_axis(pd.Index([None, 7, 8], dtype))
    coins = pickle.loads(pickle.dumps(bl.fit_rates(wins, 20).posterior))
    assert coins.update(wins[::-1], 20) == coins.update([1, 9, 15], 20)


def test_other_or_repeated_names_are_refused_in_an_update():
    coins = bl.fit_rates(WINS, 20).posterior
    with pytest.raises(ValueError, match="lacks 'west' and has an unexpected 'south'"):
        coins.update(WINS.rename({"west": "south"}), 20)
    twice = WINS.rename({"north": "east"})
    coins = bl.fit_rates(twice, 20).posterior
    assert coins.update(twice, 20) == coins.update([1, 9, 15], 20)
    with pytest.raises(ValueError, match="'east' twice"):
        coins.update(twice[::-1], 20)
    with pytest.raises(KeyError, match="Several groups are named 'east'"):
        coins["east"]


def test_coins_are_found_by_name_and_still_by_position():
    coins = bl.fit_rates(WINS, 20).posterior
    assert coins["west"] is coins[2] is coins[-1] is coins[1:]["west"]
    assert "  north: BetaBernoulli" in repr(coins)
    years = bl.fit_rates({2019: 1, 2020: 9, 2021: 15}, 20).posterior
    assert years[2021] is years[2]
    numbered = bl.fit_rates({1: 1, 2: 9, 3: 15}, 20).posterior
    with pytest.warns(UserWarning, match="not the one named 1"):
        assert numbered[1] == coins["north"]


@pytest.mark.parametrize("pool", [bl.pool_rates, bl.pool_means])
@pytest.mark.parametrize(
    "inputs", [(WINS, GAMES), (dict(WINS), dict(GAMES[::-1])), (list(WINS), GAMES)]
)
def test_pooled_groups_print_and_index_by_name(pool, inputs):
    plain = pool(list(WINS), list(GAMES))
    pooled = pickle.loads(pickle.dumps(pool(*inputs)))
    assert pooled.names == ("east", "north", "west") and plain.names == (0, 1, 2)
    assert type(pooled.groups.mean()) is np.ndarray
    assert_array_equal(pooled.groups.mean(), plain.groups.mean())
    assert "group north: mean" in repr(pooled) and "group 1: mean" in repr(plain)
    west = pooled.groups["west"]
    assert_allclose(west.mean(), plain.groups.mean()[2])
    assert_allclose(west.interval(0.9), np.array(plain.groups.interval(0.9))[:, 2])
    with pytest.raises(KeyError, match="No group is named 'south'; the names are east"):
        pooled.groups["south"]


@pytest.mark.parametrize("function", [bl.fit_rates, bl.pool_rates, bl.pool_means])
def test_inputs_that_disagree_about_the_groups_are_refused(function):
    with pytest.raises(ValueError, match="in another order"):
        function(WINS, GAMES[::-1])
    with pytest.raises(ValueError, match="lacks 'west'"):
        function(dict(WINS), {"east": 20, "north": 25})


def test_a_named_group_keeps_its_origin():
    pooled = bl.pool_means(
        {"a": 1e6 + 2}, 1, stats.norm(1e6, 1), stats.uniform(0, 1e-6)
    )
    assert_allclose(pooled.groups["a"].median(), 1e6 + 1, rtol=1e-12)
