"""ResNet-18 with the changes that are known from person re-identification."""

import timm
import torch
from torch import nn
from torch.nn import functional


class Pooled(nn.Module):
    def __init__(self, stripes=1, last_stride=2):
        super().__init__()
        self.resnet = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0)
        first = self.resnet.layer4[0]
        first.conv1.stride = first.downsample[0].stride = (last_stride, last_stride)
        self.stripes = stripes

    def forward(self, images):
        maps = self.resnet.forward_features(images.contiguous(memory_format=torch.channels_last))
        return functional.adaptive_avg_pool2d(maps, (self.stripes, 1)).flatten(1)


def average():
    return Pooled()


def stripes():
    return Pooled(stripes=3)


def last_stride_1():
    return Pooled(last_stride=1)


def grey_or_recoloured(image):
    """A fifth of the images turn grey, and another fifth have their channels shuffled."""
    draw = torch.rand(())
    if draw < 0.2:
        return image.mean(0, keepdim=True).expand_as(image)
    return image[torch.randperm(3)] if draw < 0.4 else image
