"""Learning to play by playing. It knows no game; docs/learn.md has the method."""
