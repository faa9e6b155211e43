"""One loop for every network that we define, with its augmentation and checkpoints."""
