"""The one growth loop, and the steps that every method shares."""
