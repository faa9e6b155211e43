"""Finding earrings and earphones, and painting them over."""
