"""Steps, each of which makes a condition's images from another's."""
