"""ViT-T p28 s14 and its training as one would first write them, for `training.py` to time."""

import time
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import DataLoader
from torchvision import transforms
from torchvision.datasets import ImageFolder

WIDTH, DEPTH, HEADS, TOKENS, EMBEDDING = 256, 12, 8, 49, 512
GPU_WORKERS = 4  # processes that load images


class Block(nn.Module):
    def __init__(self, drop_path: float) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH, bias=False), nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.Linear(WIDTH, 4 * WIDTH), nn.ReLU6(), nn.Linear(4 * WIDTH, WIDTH)
        )
        self.drop_path = drop_path

    def forward(self, tokens: Tensor) -> Tensor:
        heads = self.qkv(self.norm1(tokens)).unflatten(2, (3, HEADS, -1))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        attention = (query @ key.mT * query.shape[-1] ** -0.5).softmax(-1)
        tokens = tokens + self.dropped(self.out((attention @ value).transpose(1, 2).flatten(2)))
        return tokens + self.dropped(self.mlp(self.norm2(tokens)))

    def dropped(self, branch: Tensor) -> Tensor:
        return branch * F.dropout(branch.new_ones(len(branch), 1, 1), self.drop_path)


class PlainVit(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, WIDTH, 28, 14)
        self.positions = nn.Parameter(torch.randn(TOKENS, WIDTH) * 0.02)
        self.rest = nn.Sequential(
            *(Block(0.1 * number / (DEPTH - 1)) for number in range(DEPTH)),
            nn.LayerNorm(WIDTH),
            nn.Flatten(),
            nn.Linear(TOKENS * WIDTH, WIDTH, bias=False),
            nn.BatchNorm1d(WIDTH),
            nn.Linear(WIDTH, EMBEDDING, bias=False),
            nn.BatchNorm1d(EMBEDDING),
        )

    def forward(self, images: Tensor) -> Tensor:
        return self.rest(self.patches(images).flatten(2).mT + self.positions)


def train_plainly(
    folder: Path, epochs: int, batch_size: int, kind: torch.dtype, device: torch.device
) -> list[float]:
    """Each epoch's seconds, in the number format `kind`."""
    on_gpu = device.type == "cuda"
    steps = [transforms.Resize((112, 112)), transforms.ToTensor(), transforms.Normalize(0.5, 0.5)]
    images = ImageFolder(folder, transforms.Compose(steps))
    workers = GPU_WORKERS if on_gpu else 0
    loader = DataLoader(
        images,
        batch_size,
        shuffle=True,
        drop_last=True,
        num_workers=workers,
        persistent_workers=workers > 0,
    )
    model = PlainVit().to(device)
    centres = nn.Parameter(torch.randn(len(images.classes), EMBEDDING, device=device) * 0.01)
    optimizer = torch.optim.AdamW([*model.parameters(), centres], 1e-3, weight_decay=0.1)
    scaler, seconds = torch.GradScaler(device.type, enabled=on_gpu), []
    for _ in range(epochs):
        began = time.perf_counter()
        for inputs, labels in loader:
            inputs, labels = inputs.to(device), labels.to(device)
            with torch.autocast(device.type, kind, enabled=kind != torch.float32):
                embeddings = model(inputs)
            cosines = F.normalize(embeddings.float()) @ F.normalize(centres).T
            loss = F.cross_entropy(64 * (cosines - 0.4 * F.one_hot(labels, len(centres))), labels)
            optimizer.zero_grad()
            scaler.scale(loss).backward()
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(model.parameters(), 5)
            scaler.step(optimizer)
            scaler.update()
            loss.item()  # as for a progress bar
        seconds.append(time.perf_counter() - began)
    return seconds
