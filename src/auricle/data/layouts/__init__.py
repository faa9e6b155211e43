"""Finding a dataset's files, and who is in each."""
