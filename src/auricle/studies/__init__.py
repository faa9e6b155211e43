"""The studies: what is trained, and how it is scored."""
