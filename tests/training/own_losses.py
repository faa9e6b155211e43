"""Losses that keep parameters and state where torch doesn't look for them."""

from collections import deque

import numpy as np
from pytorch_metric_learning import losses
from torch import nn

soft_margin = losses.DynamicSoftMarginLoss


def with_memory(embedding_size):
    return losses.CrossBatchMemory(losses.NTXentLoss(), embedding_size, memory_size=20)


def in_a_closure(num_classes, embedding_size):
    arcface, calls = losses.ArcFaceLoss(num_classes, embedding_size), 0
    start = arcface.W.detach().clone()

    def loss(embeddings, labels):
        nonlocal calls
        calls += 1
        moved = (arcface.W - start).abs().max().item()
        return {"loss": arcface(embeddings, labels) + calls * embeddings.std(), "moved": moved}

    return loss


class Counting:
    def __init__(self, num_classes, embedding_size):
        self.heads = [nn.Linear(embedding_size, num_classes)]
        self.recent, self.counts = deque(maxlen=2), np.zeros(num_classes)

    def __call__(self, embeddings, labels):
        self.counts[labels[0]] += 1
        self.recent.append(embeddings.detach().mean(0))
        self.latest = getattr(self, "latest", 0) + 1
        pull = (embeddings - self.recent[0]).square().mean() * self.counts.max() / self.latest
        return nn.functional.cross_entropy(self.heads[0](embeddings), labels) + pull
