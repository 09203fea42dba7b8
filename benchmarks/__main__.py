"""Prints Markdown tables. Name benchmarks to run only those: python -m benchmarks full_trees"""

import sys

from .clicks import clicks
from .growth import cross_validation, families, full_trees, variants
from .lookahead import lookahead
from .start_up import memory, start_up

BENCHMARKS = [full_trees, cross_validation, variants, families, start_up, memory, clicks, lookahead]

by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
if unknown := set(sys.argv[1:]) - set(by_name):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(by_name)}")
for name in sys.argv[1:] or by_name:
    print(f"\n## {name}")
    by_name[name]()
