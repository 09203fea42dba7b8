"""From one node to its candidate splits and cutoff curves."""
