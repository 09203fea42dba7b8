"""Compiled loops: arrays in, arrays out. No other package imports numba."""
