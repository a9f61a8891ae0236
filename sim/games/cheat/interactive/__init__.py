"""The game in words: narration, prompts, and views made by hand."""
