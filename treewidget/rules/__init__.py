"""The conditions that rows meet on their way down a tree."""
