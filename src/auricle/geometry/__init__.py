"""Locating the ear, its side and its mask; alignment and crops."""
