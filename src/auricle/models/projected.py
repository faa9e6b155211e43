"""A backbone whose embedding passes through a trained linear layer."""

from torch import Tensor, nn

from auricle.models.network import Network


class Projected(Network):
    """A backbone with a linear layer and batch norm that give `num_features` values."""

    def __init__(self, base: Network, num_features: int, num_classes: int = 0) -> None:
        super().__init__(base.canvas, num_features, num_classes)
        self.backbone: Network = base
        self.arguments = {"num_features": num_features}
        if num_classes:  # a classifier that started from an embedding network
            self.arguments["num_classes"] = num_classes
        self.pixel_mean, self.pixel_std = base.pixel_mean, base.pixel_std
        self.neck = nn.Sequential(
            nn.Linear(base.num_features, num_features, bias=False), nn.BatchNorm1d(num_features)
        )

    def embed(self, images: Tensor) -> Tensor:
        return self.neck(self.backbone.embed(images))

    def cam_layer(self) -> nn.Module:
        return self.backbone.cam_layer()

    def as_map(self, activations: Tensor) -> Tensor:
        return self.backbone.as_map(activations)
