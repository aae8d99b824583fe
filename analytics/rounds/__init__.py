"""Questions about single rounds and shoes, and lists of them."""
