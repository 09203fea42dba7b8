"""Trees and their rules in other forms."""
