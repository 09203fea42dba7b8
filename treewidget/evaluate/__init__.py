"""How good a tree is: lift, confusion, metrics and importance, and their charts."""
