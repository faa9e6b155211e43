import pytest

from auricle.errors import AuricleError
from auricle.metrics.holm import holm


def test_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


def test_refuses_a_missing_p_value():
    with pytest.raises(AuricleError, match="missing"):
        holm([0.1, float("nan")])
