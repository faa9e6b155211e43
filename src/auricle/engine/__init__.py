"""Every patch of Snakemake and its plugins. Each stops the run if it doesn't take hold."""
