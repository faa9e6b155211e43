"""Learning a teacher's similarities: each pair of a batch should get the teacher's cosine."""

import torch
import torch.nn.functional as F
from torch import Tensor


def similarity_error(embeddings: Tensor, teachers: Tensor) -> Tensor:
    """The mean squared difference of the two's cosines, over all pairs of different images."""
    with torch.autocast(embeddings.device.type, enabled=False):
        ours, theirs = (F.normalize(each.float()) for each in (embeddings, teachers))
        squares = (ours @ ours.T - theirs @ theirs.T).square()
        return squares.sum() / (len(ours) * (len(ours) - 1))  # an image's own cosine is 1 in both
