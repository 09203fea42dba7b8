"""Reading the files that people have."""
