"""The store: what it holds, whether that is up to date, and cleaning and upgrading it."""
