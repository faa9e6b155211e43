"""Ridge regression in its dual form, with exact leave-one-group-out predictions.

scikit-learn's RidgeCV leaves out single rows, which would let an image's mirrored copy vouch
for it. The algebra is the same (Rifkin and Lippert 2007), on blocks in place of a diagonal.
"""

import numpy as np
import torch
from torch import Tensor


class DualRidge:
    """Ridge regression that can leave out each group of rows exactly.

    Rows come in consecutive groups of `group_size`. The intercept is not penalised.
    """

    def __init__(self, features: Tensor, targets: Tensor, group_size: int) -> None:
        self._mean = features.mean(0)
        self._centred = features - self._mean
        self._targets = targets.double()
        self._group_size = group_size
        # NumPy computes only half of a symmetric product, and is faster on AMD's processors.
        rows = self._centred.numpy()
        kernel = (rows @ rows.T).astype(float)
        self.variance = max(float(kernel.diagonal().mean()), 1e-12)
        # Lifting the constant direction above all others makes it the last, to be dropped.
        values, vectors = map(torch.from_numpy, np.linalg.eigh(kernel + 2 * self.variance))
        self._values, self._vectors = values[:-1].clamp(min=0), vectors[:, :-1]
        self._projected = self._vectors.T @ self._targets

    def held_out(self, penalty: float) -> Tensor:
        """For each row, the prediction of a fit without its group."""
        grouped = self._vectors.unflatten(0, (-1, self._group_size))
        blocks = (grouped / (self._values + penalty)) @ grouped.mT
        dual = self._dual(penalty).unflatten(0, (-1, self._group_size))
        return self._targets - torch.linalg.solve(blocks, dual).flatten(0, 1)

    def solve(self, penalty: float) -> tuple[Tensor, Tensor]:
        """Weights (targets × features) and intercepts."""
        weights = self._dual(penalty).T.float() @ self._centred
        return weights, self._targets.mean(0).float() - weights @ self._mean

    def _dual(self, penalty: float) -> Tensor:
        return self._vectors @ (self._projected / (self._values + penalty)[:, None])
