"""Pages, figures, charts and files. Nothing here knows a command."""
