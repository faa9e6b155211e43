"""The tools that find accessories, and the one that learns to inpaint them."""
