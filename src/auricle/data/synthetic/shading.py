"""Skin, and the light that falls on it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.data.synthetic.canvas import Canvas, Colour, Field, mix, smoothstep, stretch
from auricle.data.synthetic.relief import Relief

SKIN_TONES = np.array(  # light to dark
    [(242, 200, 178), (226, 172, 142), (202, 146, 110), (160, 108, 76), (108, 72, 54)]
)
FLUSH = np.array([1.0, 0.85, 0.85], np.float32)  # thin skin shows the blood under it
# Red light travels furthest under the skin, so shadows are warm and not grey.
SCATTERING = np.array([0.72, 0.98, 1.08], np.float32)
OCCLUSION = ((0.018, 11.0), (0.06, 9.0))  # reach and strength, for creases and for hollows
SHADOW_STEPS = (0.015, 0.035, 0.06, 0.1)


@dataclass(frozen=True)
class Light:
    """The lighting of one shot: a lamp, and ambient light."""

    direction: NDArray[np.floating]  # unit vector to the lamp: right, down and out of the image
    ambient: float  # the share that comes from all around
    colour: Colour  # exposure included


def choose_light(rng: np.random.Generator) -> Light:
    """Draw the lighting of one shot."""
    direction = np.array([rng.uniform(-0.8, 0.5), rng.uniform(-0.8, 0.1), 1])
    warmth = rng.uniform(-0.06, 0.06)
    return Light(
        direction=direction / np.linalg.norm(direction),
        ambient=rng.uniform(0.3, 0.5),
        colour=rng.uniform(0.85, 1.1) * np.array([1 + warmth, 1, 1 - warmth], np.float32),
    )


def choose_skin_tone(person: np.random.Generator, shot: np.random.Generator) -> Colour:
    """Draw a person's skin colour, which varies a little from shot to shot."""
    ramp = np.column_stack([stretch(channel, 100) for channel in SKIN_TONES.T / 255])
    tone = person.choice(ramp) * person.normal(1, 0.01, 3)
    return (tone * shot.normal(1, 0.025) * shot.normal(1, 0.008, 3)).astype(np.float32)


def paint_skin(
    relief: Relief, tone: Colour, light: Light, canvas: Canvas, rng: np.random.Generator
) -> Field:
    """Paint the skin of the head and ear, under the light's direction but not yet its colour."""
    blotches, pores = canvas.noise(rng, 9), canvas.noise(rng, 110)
    flush = relief.ear * (0.25 + 0.5 * relief.detached) + 0.08 * blotches
    albedo = mix(tone, tone * FLUSH, flush)

    normals = _normals(relief.height + 0.00025 * pores, canvas)
    lit = 1 - _cast_shadow(relief.height, light, canvas)
    openness = _openness(relief.height, canvas) * (1 - 0.9 * relief.canal)
    facing = np.maximum(normals @ light.direction.astype(np.float32), 0)
    direct = canvas.blur(facing * lit, 0.004) / float(np.sqrt(light.direction[2]))
    brightness = openness * (light.ambient + (1 - light.ambient) * direct) * (1 + 0.012 * pores)

    sheen = rng.uniform(0.06, 0.16) * (0.35 + 0.65 * relief.ear) * lit * openness
    highlights = sheen * _gloss(normals, light)
    return albedo * brightness[..., None] ** SCATTERING + highlights[..., None]


def _normals(height: Field, canvas: Canvas) -> Field:
    down, across = np.gradient(height * canvas.scale)
    toward_camera = 1 / np.sqrt(1 + across**2 + down**2)
    return np.dstack([-across * toward_camera, -down * toward_camera, toward_camera])


def _openness(height: Field, canvas: Canvas) -> Field:
    """Ambient occlusion: a point sees less of the room the deeper it lies below its neighbours."""
    hidden = np.zeros_like(height)
    for reach, strength in OCCLUSION:
        hidden += strength * np.maximum(canvas.blur(height, reach) - height, 0)
    return 1 / (1 + hidden)


def _cast_shadow(height: Field, light: Light, canvas: Canvas) -> Field:
    """Step along the ray to the lamp, and see how far the surface rises above it."""
    blocked = np.zeros_like(height)
    for step in SHADOW_STEPS:
        right, down, rise = (step * light.direction).tolist()
        shift = np.array([[1, 0, -right * canvas.scale], [0, 1, -down * canvas.scale]])
        ahead = cv2.warpAffine(height, shift, height.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        blocked = np.maximum(blocked, ahead - height - rise)
    return canvas.blur(smoothstep(blocked, 0, 0.035), 0.012)


def _gloss(normals: Field, light: Light) -> Field:
    """The Blinn-Phong highlight."""
    halfway = light.direction + np.array([0, 0, 1])
    alignment = normals @ (halfway / np.linalg.norm(halfway)).astype(np.float32)
    return np.maximum(alignment, 0.5) ** 40
