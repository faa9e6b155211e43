import numpy as np
import pytest

from auricle.errors import AuricleError
from auricle.metrics.gini import gini


def test_is_twice_the_area_above_the_lorenz_curve():
    eers = np.random.default_rng(0).random(7)
    lorenz = np.append(0, np.sort(eers).cumsum() / eers.sum())
    assert gini(eers) == pytest.approx(1 - 2 * np.trapezoid(lorenz, dx=1 / 7))


def test_equal_groups_give_zero():
    assert gini([0.2, 0.2]) == gini([0, 0]) == gini([0.3]) == 0


@pytest.mark.parametrize("eers", [[], [0.1, None], [-0.1, 0.2]])
def test_refuses_what_is_no_rate(eers):
    with pytest.raises(AuricleError, match="each group"):
        gini(eers)
