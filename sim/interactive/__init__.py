"""One game at a time, in plain Python: narration, a person's seat, and views made by hand."""
