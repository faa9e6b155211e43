"""The VGGs of Alshazly et al. 2019, Table 1."""

from pathlib import Path

from torch import Tensor, nn
from torchvision.models import vgg

from auricle.config.model_names import VGG_CANVAS
from auricle.errors import AuricleError
from auricle.models.network import Network
from auricle.models.weights_io import load_all, read_tensors

_LAYOUTS = {"vgg11": "A", "vgg13": "B", "vgg16": "D", "vgg19": "E"}
_POOLED = 5
_HIDDEN = 2048
_STRIDE = 16


class Vgg(Network):
    """A VGG with batch norm, whose average pooling lets it take any canvas."""

    def __init__(self, name: str, num_classes: int, canvas: tuple[int, int] | None) -> None:
        super().__init__(canvas or VGG_CANVAS, _HIDDEN, num_classes)
        if min(self.canvas) < _STRIDE:
            raise AuricleError(f"A VGG needs a `canvas` of at least {_STRIDE} pixels each way.")
        # Average pooling takes the place of the last max-pool.
        layers = vgg.make_layers(vgg.cfgs[_LAYOUTS[name]][:-1], batch_norm=True)
        self.backbone: nn.Sequential = _PoolingFirst(*layers)
        self.neck = nn.Sequential(
            nn.AdaptiveAvgPool2d(_POOLED),
            nn.Flatten(),
            nn.Linear(512 * _POOLED**2, _HIDDEN),
            nn.ReLU(inplace=True),
            nn.Dropout(0.5),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.ReLU(inplace=True),
            nn.Dropout(0.5),
        )
        self.apply(_initialize_as_torchvision)

    def embed(self, images: Tensor) -> Tensor:
        return self.neck(self.backbone(images))

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        maps, features = [], images
        for layer in self.backbone:
            if isinstance(layer, nn.MaxPool2d):
                maps.append(features)
            features = layer(features)
        return [*maps, features]

    def load_backbone(self, folder: Path) -> None:
        tensors = read_tensors(folder)
        load_all(
            self.backbone, {k.removeprefix("features."): v for k, v in tensors.items()}, folder
        )

    def cam_layer(self) -> nn.Module:
        return self.backbone


class _PoolingFirst(nn.Sequential):
    """Pools before each ReLU in training. The values are the same, for a quarter of its work."""

    def forward(self, input: Tensor) -> Tensor:
        layers = list(self)
        for place, layer in enumerate(self):
            if self.training and place and isinstance(layer, nn.MaxPool2d):
                layers[place - 1 : place + 1] = layer, layers[place - 1]
        for layer in layers:
            input = layer(input)
        return input


def _initialize_as_torchvision(layer: nn.Module) -> None:
    if isinstance(layer, nn.Conv2d):
        nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    elif isinstance(layer, nn.Linear):
        nn.init.normal_(layer.weight, std=0.01)
    else:
        return
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
