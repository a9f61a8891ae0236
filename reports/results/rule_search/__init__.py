"""The result of `sweep --want`: its page, its chart and its rule file."""
