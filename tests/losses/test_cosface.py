import pytest
import torch
from pytorch_metric_learning.losses import CosFaceLoss as Reference

from auricle.config.recipes import CosFace
from auricle.losses.cosface import CosFaceLoss


@pytest.mark.parametrize("sample_rate", [1, 0.3])
def test_loss_and_gradient_match_pytorch_metric_learning_on_the_sampled_classes(sample_rate):
    torch.manual_seed(0)
    ours = CosFaceLoss(40, 16, CosFace(sample_rate=sample_rate))
    embeddings, labels = torch.randn(6, 16, requires_grad=True), torch.tensor([3, 3, 39, 0, 17, 5])
    torch.manual_seed(1)
    used = ours.sample_classes(labels).tolist()
    torch.manual_seed(1)
    loss = ours(embeddings, labels)["loss"]

    theirs = Reference(len(used), 16, margin=0.4, scale=64)
    theirs.W.data = ours.centres.data[used].T
    expected = theirs(embeddings, torch.tensor([used.index(label) for label in labels]))
    assert len(used) == 40 * sample_rate
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(each, embeddings) for each in (loss, expected))
    )


def test_a_batch_with_more_classes_than_the_rate_keeps_just_its_own():
    loss = CosFaceLoss(10, 4, CosFace(sample_rate=0.3))
    assert loss.sample_classes(torch.tensor([9, 1, 4, 4, 7])).tolist() == [1, 4, 7, 9]
