"""What a job or a run does around the library."""
