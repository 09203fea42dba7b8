"""scikit-learn interfaces. The package loads them when they are first asked for."""
