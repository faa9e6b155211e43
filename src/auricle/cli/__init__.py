"""The commands. Each imports its libraries only when it runs."""
