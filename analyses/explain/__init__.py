"""The work of `explain`: finds a few if-then rules that play as a strategy does, and measures what they win.

Start with `explanation.py`. It has `watch.py` record the strategy's decisions, `imitation.py` propose rules that match
them, and `search.py` choose among those by playing. `store.py` keeps the sheets of learned players.
"""
