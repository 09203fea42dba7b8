"""Models beyond one tree: ensembles, rule sets and hybrids, on the same search and conditions."""
