"""A trained network with mirrored copies, centring and whitening on top."""

from torch import Tensor, nn

from auricle.models.network import Network


class Refined(Network):
    def __init__(self, base: Network, mirror: bool) -> None:
        super().__init__(base.canvas, base.num_features, 0)
        self.backbone: Network = base
        self.mirror = mirror
        self.whitening = nn.Linear(base.num_features, base.num_features)

    def embed(self, pictures: Tensor) -> Tensor:
        return self.whitening(self.averaged(pictures))

    def averaged(self, pictures: Tensor) -> Tensor:
        plain = self.backbone.embed(pictures)
        return (plain + self.backbone.embed(pictures.flip(3))) / 2 if self.mirror else plain
