"""Tools, which annotate images with sides, masks or boxes."""
