"""Trees: their splits and totals, what they predict, and where rows go."""
