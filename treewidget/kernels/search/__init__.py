"""Finding the best split of a node, on one variable at a time."""
