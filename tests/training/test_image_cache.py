from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
import torch

from auricle.config.recipes import Augmentation, CosFace
from auricle.losses.cosface import CosFaceLoss
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.training import image_cache
from auricle.training.inputs import as_input


@pytest.mark.parametrize(("limit", "place"), [(2**30, "in memory"), (0, "in a mapped file")])
def test_batches_are_the_same_wherever_the_set_lies(
    noise, cpu, tmp_path, monkeypatch, caplog, limit, place
):
    monkeypatch.setattr(image_cache, "MOST_IN_MEMORY", limit)
    monkeypatch.setattr(image_cache, "_AT_ONCE", 3)
    caplog.set_level("INFO")
    images, batch = [noise(9 + n, 7) for n in range(8)], torch.tensor([7, 0, 3])
    preprocessing = stretched_for(build_model("timm:test_resnet", 0, (16, 24)))
    kept = image_cache.ImageCache(images, preprocessing, cpu, tmp_path)
    assert torch.equal(kept[batch], preprocessing.place(images)[batch])
    assert place in caplog.text
    assert not list(tmp_path.iterdir())


def test_jobs_that_start_together_write_a_large_set_once(ears, cpu, tmp_path, monkeypatch):
    monkeypatch.setattr(image_cache, "MOST_IN_MEMORY", 0)
    monkeypatch.setattr(image_cache, "_write", write := Mock(wraps=image_cache._write))
    preprocessing = stretched_for(build_model("timm:test_resnet", 0, (16, 24)))
    images, batch = [ears[each] for each in ears.ids], torch.tensor([7, 0, 3])
    file = image_cache.shared_file(tmp_path / "sets", ears, ears.ids, preprocessing)

    def draw(_):
        return image_cache.ImageCache(images, preprocessing, cpu, tmp_path, file)[batch]

    with ThreadPoolExecutor(4) as jobs:
        drawn = list(jobs.map(draw, range(4)))
    assert write.call_count == 1
    file.write_bytes(file.read_bytes()[:100])
    for each in [*drawn, draw("after damage")]:
        assert torch.equal(each, preprocessing.place(images)[batch])


def test_only_sets_with_the_same_bytes_share_a_file(ears, tmp_path):
    plain = stretched_for(build_model("timm:test_resnet", 0, (16, 24)))

    def file(ids=ears.ids, **changes):
        return image_cache.shared_file(tmp_path, ears, ids, plain.model_copy(update=changes))

    assert file() == file(mean=(0, 0, 0), fill=(0, 0, 0))
    others = [file(ears.ids[::-1]), file(ears.ids[1:]), file(canvas=(24, 16)), file(fit="pad")]
    assert len({file(), *others, file(fit="pad", fill=(0, 0, 0))}) == 6


def test_a_step_reads_nothing_back_from_its_device():
    """The meta device holds no values, so whatever would wait for a GPU fails on it."""
    meta = torch.device("meta")
    network = build_model("vit_t_p56_s56").on(meta)
    loss = CosFaceLoss(20, network.num_features, CosFace()).to(meta)
    batch = torch.zeros(4, 3, 112, 112, dtype=torch.uint8)
    inputs = as_input(batch, stretched_for(network), meta, Augmentation())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "autocast", lambda *_, **__: torch.enable_grad())
        loss(network(inputs), torch.arange(4))["loss"].backward()
    assert loss.centres.grad.is_meta
