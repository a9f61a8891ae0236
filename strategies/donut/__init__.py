"""Strategies for Dog Hat Donut."""
