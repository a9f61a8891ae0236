"""`table.ask`, `table.measure` and `table.say`: how a user's game or rule puts its own choices to the players."""
