"""The height field of an ear on a head: a slab with a rounded edge, and hollows carved into it."""

from dataclasses import dataclass

import numpy as np

from auricle.data.synthetic.canvas import Canvas, Field, smoothstep
from auricle.data.synthetic.shape import EarShape

THICKNESS = 0.05
EDGE_RADIUS = 0.045
SCAPHA_DEPTH = 0.055
HEAD_CURVATURE = 0.12


@dataclass(frozen=True)
class Relief:
    """The surface of an ear on a head. Each field has one value for each pixel."""

    height: Field  # towards the camera, in ear lengths
    ear: Field  # the share of each pixel that the auricle covers
    detached: Field  # 0 where the ear merges into the cheek, 1 where it stands free
    canal: Field  # 1 where the canal swallows all light


def sculpt(shape: EarShape, canvas: Canvas) -> Relief:
    """Turn an ear's curves into its surface on a canvas."""
    x, y = canvas.coordinates
    inside = canvas.depth_inside(shape.outline)
    ear = smoothstep(inside, -1 / canvas.scale, 1 / canvas.scale)
    behind_tragus = x - float(shape.tragus[0])
    detached = smoothstep(np.hypot(np.maximum(behind_tragus, 0), 0.55 * (y - 0.05)), 0.06, 0.3)

    head = -HEAD_CURVATURE * (x**2 + 0.3 * y**2) - 0.05 * canvas.bumps(shape.lobule + 0.17, 0.17)
    slab = THICKNESS * detached * _shoulder(inside, EDGE_RADIUS)
    lift = shape.protrusion * smoothstep(behind_tragus, -0.05, 0.7) * detached * ear
    swellings = canvas.bumps(
        np.array([shape.tragus, shape.antitragus, shape.lobule]),
        sigma=(0.042, 0.042, 0.07),
        height=(0.04, 0.035, 0.02),
    )
    canal = canvas.ridge(shape.canal + np.linspace((0, -0.045), (0.005, 0.045), 8), 0.028, 1.3)
    concha, in_concha = _concha(shape, canvas)
    hollows = _scapha_and_fossa(shape, canvas) + concha + 0.05 * canal * in_concha
    # The crus is left uncarved, so that the helix runs unbroken into the concha.
    crus = canvas.ridge(shape.helix_crus, (0.022, 0.032, 0.028, 0.024), (1, 1.1, 0.85, 0.45, 0.1))
    height = head + lift + slab + swellings - hollows * (1 - crus) + 0.012 * crus
    return Relief(
        height=canvas.blur(height, 0.005),
        ear=ear,
        detached=detached,
        canal=smoothstep(canal, 0.1, 1) * in_concha,
    )


def _scapha_and_fossa(shape: EarShape, canvas: Canvas) -> Field:
    """The depth of the basin within the helix. What the antihelix leaves of it is the scapha."""
    _, y = canvas.coordinates
    width, tail = shape.antihelix_width, float(shape.helix_edge[-1, 1])
    inside = canvas.depth_inside(np.vstack([shape.helix_edge, shape.antitragus, shape.canal]))
    basin = 1 - _shoulder(0.006 - inside, 0.035)
    stem = canvas.ridge(shape.antihelix, width * np.array([1, 0.9, 1, 1.1]), (0.7, 1, 1, 1, 0.4))
    branch = canvas.ridge(shape.inferior_crus, (width, 0.02, 0.016), (0.5, 0.85, 0.8, 0.5))
    antihelix = np.hypot(stem, branch)  # a soft maximum: the fork doesn't pile up
    fossa = 0.015 * canvas.bumps(shape.triangular_fossa, 0.045)
    floor = SCAPHA_DEPTH + fossa - shape.antihelix_height * antihelix * smoothstep(inside, 0, 0.04)
    return basin * floor * smoothstep(y, tail - 0.02, tail - 0.4)


def _concha(shape: EarShape, canvas: Canvas) -> tuple[Field, Field]:
    """The depth of the concha's bowl, and the mask of its floor."""
    x, _ = canvas.coordinates
    inside = canvas.depth_inside(shape.concha)
    # The tragus overhangs the bowl, while the antihelix slopes into it.
    steepness = 0.2 + 0.45 * smoothstep(x, 0.1, -0.15)
    cliff = 1 - _shoulder(0.008 - inside, 0.03)
    bowl = steepness * cliff + (1 - steepness) * smoothstep(inside, -0.025, 0.075)
    return shape.concha_depth * bowl, smoothstep(inside, -0.002, 0.012)


def _shoulder(distance: Field, radius: float) -> Field:
    """A rounded edge: it rises steeply from 0 at no distance and levels off to 1 at `radius`."""
    remaining = 1 - np.clip(distance / radius, 0, 1)
    return 1 - remaining**2 * np.sqrt(remaining)
