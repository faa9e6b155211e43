"""Networks, their pretrained weights, and the pre-processing that goes with them."""

from auricle.models.factory import build_model, create_model
from auricle.models.network import Network

__all__ = ["Network", "build_model", "create_model"]
