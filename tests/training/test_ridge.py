import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from auricle.training.ridge import DualRidge


@pytest.mark.parametrize("width", [5, 60])
@pytest.mark.parametrize("group_size", [1, 3])
def test_fit_and_held_out_predictions_match_scikit_learn(width, group_size):
    torch.manual_seed(0)
    features, targets = torch.randn(18, width) + 1, torch.randn(18, 4)
    ridge, reference = DualRidge(features, targets, group_size), Ridge(0.7)
    groups = np.arange(18) // group_size
    held_out = cross_val_predict(
        reference, features.numpy(), targets.numpy(), groups=groups, cv=LeaveOneGroupOut()
    )
    assert np.allclose(ridge.held_out(0.7), held_out, atol=1e-3)
    weights, intercepts = ridge.solve(0.7)
    assert np.allclose(weights, reference.fit(features.numpy(), targets.numpy()).coef_, atol=1e-3)
    assert np.allclose(intercepts, reference.intercept_, atol=1e-3)
