"""The papers' tables as printed, with our figures beside them."""
