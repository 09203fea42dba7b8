"""How each method chooses a split. The growth loop calls these finders."""
