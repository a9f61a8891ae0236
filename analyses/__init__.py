"""From games to tables with intervals. Internal."""
