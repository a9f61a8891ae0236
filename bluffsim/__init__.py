"""Plays bluffing card games millions of times and says what happened."""
