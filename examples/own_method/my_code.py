"""A network and a step of your own. auricle.yaml names them as `my_code:<name>`."""

import numpy as np


def small_network():
    """Any module that turns images × 3 × height × width into images × features."""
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
    """Made once for many images, so this is the place to load a model."""

    def __init__(self, colour_file):
        self.colour = np.loadtxt(colour_file, np.uint8)

    def __call__(self, image, masks):
        if not masks["outlines"].any():
            return None  # leaves the image as it is
        image[~masks["outlines"]] = self.colour
        return image
