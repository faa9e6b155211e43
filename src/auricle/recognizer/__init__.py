"""Using what a finished run fitted, on new images."""
