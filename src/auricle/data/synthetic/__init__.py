"""Procedural ears with known masks, sides and angles, for the demo, the tests and the docs."""

from auricle.data.synthetic.accessories import ACCESSORIES, draw_accessory
from auricle.data.synthetic.render import SyntheticEar, render_ear

__all__ = ["ACCESSORIES", "SyntheticEar", "draw_accessory", "render_ear"]
