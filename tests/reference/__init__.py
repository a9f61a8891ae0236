"""A second implementation of both games, in plain Python, to hold the core to. It shares no code with `sim/`.

Each game is played against a `Transcript` of the core's game, which supplies the answers and what chance decided,
and fails at the first question that is not the one that the rules call for.
"""
