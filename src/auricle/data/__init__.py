"""Images, manifests, dataset readers, downloads, splits and synthetic ears."""
