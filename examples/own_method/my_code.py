"""A network and a step of your own. auricle.yaml names them as `my_code:<name>`."""

import numpy as np


def small_network():
    """Any module that turns pictures × 3 × height × width into pictures × features."""
    from torch import nn  # here, so that the step's environment needs no torch

    network = nn.Sequential(
        nn.Conv2d(3, 16, 5, stride=2),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d((4, 3)),
        nn.Flatten(),
    )
    network.input_size = (3, 64, 48)
    return network


class HideBackground:
    """Made once for many pictures, so this is the place to load a model."""

    def __init__(self, colour_file):
        self.colour = np.loadtxt(colour_file, np.uint8)

    def __call__(self, picture, masks):
        if not masks["outlines"].any():
            return None  # leaves the picture as it is
        picture[~masks["outlines"]] = self.colour
        return picture
