"""The kinds of target. Each is a subclass of `Objective`, and alone can read its totals."""
