"""Choosing which splits to keep."""
