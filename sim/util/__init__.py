"""Small helpers that know no game: files, text, parsing and signals."""
