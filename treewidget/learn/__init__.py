"""Growing, pruning and validating trees, and the options that steer them."""
