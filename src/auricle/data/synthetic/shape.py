"""One person's ear: a template of the anatomy, bent by that person's traits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import CubicSpline

from auricle.data.synthetic.canvas import Points, smoothstep, stretch

# The template's control points, in the ear frame.
# fmt: off
OUTLINE = [
    (-0.225, -0.14), (-0.225, -0.28), (-0.16, -0.43), (-0.01, -0.50), (0.15, -0.46),  # helix
    (0.265, -0.32), (0.295, -0.13), (0.26, 0.06), (0.175, 0.22),
    (0.10, 0.35), (0.02, 0.465), (-0.11, 0.495), (-0.21, 0.41),  # lobule
    (-0.235, 0.25), (-0.25, 0.06),  # where the ear joins the cheek
]
CONCHA = [
    (-0.125, -0.175), (-0.04, -0.19), (0.05, -0.145), (0.105, -0.05), (0.10, 0.06),  # antihelix
    (0.045, 0.135), (-0.035, 0.15),  # antitragus
    (-0.085, 0.20), (-0.135, 0.24), (-0.172, 0.205),  # intertragic notch
    (-0.162, 0.14), (-0.14, 0.075), (-0.165, 0.01),  # tragus
    (-0.16, -0.04), (-0.125, -0.11),
]
HELIX_CRUS = [(-0.195, -0.22), (-0.175, -0.125), (-0.12, -0.06), (-0.05, -0.03), (0.03, -0.01)]
ANTIHELIX = [  # from the antitragus up into the superior crus
    (0.04, 0.19), (0.125, 0.08), (0.145, -0.06), (0.12, -0.20), (0.075, -0.32), (0.01, -0.42),
]
INFERIOR_CRUS = [(0.12, -0.10), (0.06, -0.18), (-0.04, -0.222), (-0.17, -0.215)]
# fmt: on
TRIANGULAR_FOSSA = (-0.05, -0.30)
CANAL = (-0.125, 0.055)
TRAGUS = (-0.18, 0.075)
ANTITRAGUS = (-0.02, 0.19)
LOBULE = (-0.08, 0.385)

HELIX_SPAN = 9  # how many of the outline's control points, from the first, the helix follows
SAMPLES_PER_SPAN = 12
ASYMMETRY = 0.15  # how much a person's two ears differ, relative to how much people do
TRAIT_LIMIT = 1.8  # standard deviations; beyond this, ridges cross one another


@dataclass(frozen=True)
class Traits:
    """Random numbers that a person's two ears share, but for a slight asymmetry."""

    person: np.random.Generator
    side: np.random.Generator

    def offsets(self, spread: float, *shape: int) -> NDArray[np.floating]:
        shared = np.clip(self.person.standard_normal(shape), -TRAIT_LIMIT, TRAIT_LIMIT)
        return spread * (shared + ASYMMETRY * self.side.standard_normal(shape))

    def around(self, mean: float, spread: float) -> float:
        return mean + float(self.offsets(spread))


@dataclass(frozen=True)
class EarShape:
    """Curves, landmarks and depths in the ear frame."""

    outline: Points
    helix_edge: Points  # the inner edge of the rolled rim
    helix_crus: Points
    antihelix: Points
    inferior_crus: Points
    concha: Points
    triangular_fossa: Points
    canal: Points
    tragus: Points
    antitragus: Points
    lobule: Points
    antihelix_width: float
    antihelix_height: float
    concha_depth: float
    protrusion: float  # how far the back of the ear stands off the head


def make_shape(traits: Traits) -> EarShape:
    """Bend the whole template, so that its parts stay in order, then vary each part a little."""
    warp = _Warp(traits)

    def place(template: ArrayLike, jitter: float = 0.006) -> Points:
        points = np.asarray(template)
        return warp(points + traits.offsets(jitter, *points.shape))

    outline = _spline(place(OUTLINE, jitter=0.007), closed=True)
    helix = outline[: HELIX_SPAN * SAMPLES_PER_SPAN]
    helix_widths = traits.around(1, 0.13) * np.array([0.07, 0.075, 0.07, 0.06, 0.05, 0.055])
    return EarShape(
        outline=outline,
        helix_edge=_inset(helix, helix_widths + traits.offsets(0.006, len(helix_widths))),
        helix_crus=_spline(place(HELIX_CRUS)),
        antihelix=_spline(place(ANTIHELIX, jitter=0.008)),
        inferior_crus=_spline(place(INFERIOR_CRUS)),
        concha=_spline(place(CONCHA, jitter=0.007), closed=True),
        triangular_fossa=place(TRIANGULAR_FOSSA),
        canal=place(CANAL),
        tragus=place(TRAGUS),
        antitragus=place(ANTITRAGUS),
        lobule=place(LOBULE),
        antihelix_width=traits.around(0.032, 0.004),
        antihelix_height=traits.around(0.05, 0.007),
        concha_depth=traits.around(0.11, 0.012),
        protrusion=traits.around(0.10, 0.02),
    )


class _Warp:
    """A smooth distortion of the plane that sets one ear's proportions."""

    REACH = 0.2  # of each handle's pull
    HANDLES = np.array([(x, y) for x in (-0.2, 0.2) for y in (-0.45, -0.15, 0.15, 0.45)])

    def __init__(self, traits: Traits) -> None:
        self.pulls = traits.offsets(0.02, *self.HANDLES.shape)
        self.width = traits.around(1, 0.06)
        self.taper = traits.around(0, 0.15)
        self.lobule_growth = traits.around(0, 0.03)
        self.concha_growth = traits.around(0, 0.13)

    def __call__(self, points: Points) -> Points:
        from_concha = points - np.mean(CONCHA, axis=0)
        points = points + self.concha_growth * from_concha * self._falloff(from_concha)[..., None]
        points = points + self._falloff(points[..., None, :] - self.HANDLES) @ self.pulls
        x, y = points.T
        x = x * self.width * (1 + self.taper * y)
        y = y + self.lobule_growth * smoothstep(y, 0.2, 0.55)
        return np.stack([x, y], axis=-1)

    def _falloff(self, offsets: Points) -> NDArray[np.floating]:
        return np.exp(-0.5 * np.sum(offsets**2, axis=-1) / self.REACH**2)


def _spline(points: Points, *, closed: bool = False) -> Points:
    if closed:
        points = np.vstack([points, points[0]])
    curve = CubicSpline(np.arange(len(points)), points, bc_type="periodic" if closed else "natural")
    return curve(np.arange(0, len(points) - 1, 1 / SAMPLES_PER_SPAN))


def _inset(curve: Points, distances: ArrayLike) -> Points:
    """Move a curve that runs clockwise on screen towards its inside."""
    dx, dy = np.gradient(curve, axis=0).T
    inwards = np.column_stack([-dy, dx]) / np.hypot(dx, dy)[:, None]
    return curve + inwards * stretch(distances, len(curve))[:, None]
