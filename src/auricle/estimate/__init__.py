"""What a config would cost on this machine, from short measurements through the real code."""
