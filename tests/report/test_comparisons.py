import pytest

from auricle.config import parse_config
from auricle.report.comparisons import side_title


@pytest.mark.parametrize(
    ("side", "title"),
    [
        ("vgg11", "VGG-11"),
        ("vgg11 (scratch)", "VGG-11 (scratch)"),
        ("both (scratch+probe, trained raw)", "VGG-11 with ResNet-18 (scratch+probe, trained raw)"),
    ],
)
def test_a_compared_model_has_its_title_also_beside_its_recipe(side, title, settings_of):
    assert side_title(parse_config(settings_of("config")), side) == title
