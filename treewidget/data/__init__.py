"""From a table to variables, encoded values, and train, test and fold samples."""
