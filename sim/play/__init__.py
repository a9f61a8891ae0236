"""One game at a time, in plain Python: stories, a person's seat, views by hand, and environments."""
