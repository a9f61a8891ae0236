"""Asks a policy network, or an external policy, from compiled code."""
