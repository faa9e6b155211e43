"""Results after their run: comparing two, and packing one for others to check."""
