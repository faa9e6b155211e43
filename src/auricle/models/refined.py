"""A trained network with mirrored copies, centring and whitening on top."""

from torch import Tensor, nn

from auricle.models.network import Network


class Refined(Network):
    """A network whose embedding is whitened, and first averaged with its mirror's if asked."""

    def __init__(self, base: Network, mirror: bool) -> None:
        super().__init__(base.canvas, base.num_features, 0)
        self.backbone: Network = base
        self.mirror = mirror
        self.whitening = nn.Linear(base.num_features, base.num_features)

    def embed(self, images: Tensor) -> Tensor:
        return self.whitening(self.averaged(images))

    def averaged(self, images: Tensor) -> Tensor:
        plain = self.backbone.embed(images)
        return (plain + self.backbone.embed(images.flip(3))) / 2 if self.mirror else plain
