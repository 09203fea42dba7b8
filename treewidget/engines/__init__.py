"""Tables larger than memory: a sample proposes the splits, and DuckDB or Spark counts."""
