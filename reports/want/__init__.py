"""What `sweep --want` found: its page, its chart and its rule file."""
