"""The games, and everything that plays them."""
