"""A network for tests of interruptions, whose training takes as long as they like."""

import os
import time
from pathlib import Path

from torch import nn


class Slow(nn.Sequential):
    """While the file `stall` exists, it stops at its fifth batch and writes `stalled`.

    Each process that has stopped also writes `stalled-PID`.
    """

    def __init__(self):
        super().__init__(nn.Conv2d(3, 4, 5, 4), nn.BatchNorm2d(4), nn.Dropout(), nn.Flatten())
        self.steps = 0

    def forward(self, images):
        self.steps += self.training
        while self.steps == 5 and Path("stall").exists():
            Path("stalled").touch()
            Path(f"stalled-{os.getpid()}").touch()
            time.sleep(0.2)
        return super().forward(images)
