"""A reproducible pipeline for ear-recognition research."""
