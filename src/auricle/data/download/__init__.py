"""Fetching datasets and pretrained weights, and unpacking archives."""
