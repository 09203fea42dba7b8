"""The widget: what the browser is shown, and what it may ask."""
