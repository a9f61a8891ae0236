"""Learned players: their networks, their files, and where they are stored."""
