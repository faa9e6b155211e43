import subprocess
import sys

import pandas as pd
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from auricle.config import parse_config
from auricle.config.datasets import Part, Selection
from auricle.config.experiments import Split
from auricle.data.splits import split_images
from auricle.files import write_json
from auricle.models import build_model
from auricle.plan import make_plan
from auricle.plan.sources import raw
from auricle.plan.workload import count_images, network_size, split_sizes, training_request


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config_of(model="vit_t_p28_s14", dataset=None, **recipe):
    dataset = dataset or {"layout": "uerc"}
    parts = {"train": {"between": [101, 1310]}, "test": "rest"}
    experiment = {"study": "verification", "train": "ears:train", "test": ["ears:test"]}
    return parse_config(
        {
            "version": 1,
            "name": "sized",
            "datasets": {"ears": dataset | {"parts": parts}},
            "recipes": {"r": {"epochs": 100, "batch_size": 128, "optimizer": "adamw"} | recipe},
            "experiments": {"e": experiment | {"grid": {"model": model, "recipe": "r"}}},
        }
    )


def request_of(config, threads=8, gpu_teraflops=40):
    (job,) = make_plan(config).stage("learn")
    return training_request(job, config, threads=threads, gpu_teraflops=gpu_teraflops)


@pytest.mark.parametrize(
    ("model", "canvas"),
    [
        ("vit_t_p28_s14", None),
        ("vit_s_p56_s56", None),
        ("vit_b_p16_s16", (64, 96)),
        ("vit_l_p16_s8", None),
        ("vgg11", None),
        ("vgg13", (24, 32)),
        ("vgg16", None),
        ("vgg19", (170, 220)),
        ("iresnet18", (50, 70)),
        ("iresnet100", None),
        ("dinov2_small", (98, 140)),
    ],
)
def test_the_formulas_agree_with_torchs_count(model, canvas):
    size = network_size(model, canvas)
    with torch.device("meta"):
        network = build_model(model, 0, canvas).eval()
        images = torch.empty(1, *network.input_size)
    with FlopCounterMode(display=False) as counter:
        features = network.backbone(images)
        if hasattr(network, "neck"):
            network.neck(features)
    assert size.canvas == network.canvas
    assert size.backbone_operations + size.neck_operations == counter.get_total_flops()
    parameters = sum(each.numel() for each in network.parameters())
    assert size.parameters == pytest.approx(parameters, rel=0.03)


def test_time_follows_the_work():
    def minutes(*arguments, gpu_teraflops=40, **recipe):
        return request_of(config_of(*arguments, **recipe), gpu_teraflops=gpu_teraflops).minutes

    large = minutes("vit_l_p16_s8", mixed_precision=True)
    unoccluded = (
        247_655 * 100 * 3 * network_size("vit_l_p16_s8", None).backbone_operations / 40e12 / 60
    )
    assert 1.3 * unoccluded < large < 2 * unoccluded
    assert minutes("vit_t_p56_s56", mixed_precision=True) < large / 10
    assert minutes("vit_l_p16_s8", mixed_precision=True, epochs=50) < 0.55 * large
    assert minutes("vit_l_p16_s8", mixed_precision=True, gpu_teraflops=160) < large / 2
    assert minutes("vit_l_p16_s8") > 2 * large


def test_more_cores_need_less_time():
    few, many = (request_of(config_of(), threads, None).minutes for threads in (2, 8))
    assert 3 < few / many <= 4


def test_memory_covers_the_training_set_the_weights_and_a_cpus_activations():
    small = request_of(config_of(dataset={"layout": "uerc", "max_per_subject": 1}))
    assert request_of(config_of()).gigabytes - small.gigabytes > 9.3
    large = config_of("vit_l_p16_s8")
    assert request_of(large).gigabytes - request_of(config_of()).gigabytes > 9
    assert request_of(large, gpu_teraflops=None).gigabytes - request_of(large).gigabytes > 17


@pytest.mark.parametrize("model", ["timm:resnet18", "my_code:network"])
def test_an_unknown_network_has_no_request(model):
    assert request_of(config_of(model)) is None


def test_a_dataset_counts_as_published_until_it_is_in_the_store():
    config, part = config_of(), Selection(only=Part(between=(101, 1310)))
    assert count_images(config, "ears", Selection()) == (248_655, 1310)
    assert count_images(config, "ears", part) == (247_655, 1210)
    capped = config_of(dataset={"layout": "uerc", "max_per_subject": 4})
    assert count_images(capped, "ears", part) == (4840, 1210)

    config = config_of(dataset={"layout": "folders"})
    assert request_of(config) is None
    (stored := raw(config, "ears").path).mkdir(parents=True)
    pd.DataFrame({"subject": ["7"] + 5 * ["200"]}).to_parquet(stored / "manifest.parquet")
    write_json(stored / "summary.json", {"images": 6, "subjects": 2})
    assert count_images(config, "ears", Selection()) == (6, 2)
    assert count_images(config, "ears", part) == (5, 1)
    assert request_of(config).minutes < 30


@pytest.mark.parametrize("split", [Split(), Split(test_fraction=0.25, validate_only=True)])
def test_split_sizes_are_those_of_a_real_split(split):
    manifest = pd.DataFrame({"id": range(700), "subject": [str(n // 7) for n in range(700)]})
    roles = split_images(manifest, split, 0)["role"].value_counts()
    assert split_sizes(700, split) == (roles["train"], roles["test"])


def test_identification_asks_by_its_strategy(settings_of):
    given = settings_of("paper") | {"run": "ensembles_wput"}
    given["recipes"] = {
        strategy: {"strategy": strategy, "epochs": 300}
        for strategy in ("probe", "feature_extraction", "fine_tuning")
    }
    grid = {"model": "vgg16", "recipe": list(given["recipes"])}
    experiment = {"study": "identification", "datasets": ["wput_3348"], "grid": grid}
    plan = make_plan(parse_config(given | {"experiments": {"ensembles_wput": experiment}}))
    probe, head, whole = (
        training_request(job, plan.config, threads=8, gpu_teraflops=None)
        for job in plan.stage("identify")
    )
    assert probe.minutes < head.minutes < whole.minutes / 2
    assert head.gigabytes < whole.gigabytes


def test_it_loads_no_heavy_library():
    code = "import sys, auricle.plan.workload; print({'torch', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
