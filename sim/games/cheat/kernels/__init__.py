"""The compiled rules, which advance a block of games."""
