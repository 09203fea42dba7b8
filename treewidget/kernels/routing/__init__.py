"""Sending rows down a tree, and totalling them in its nodes."""
