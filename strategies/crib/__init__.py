"""Crib sheets: short lists of if-then rules, each of which has both its English and its Python.

`rules.py` defines a rule. A game lists what its rules may count and do in `strategies/GAME/trainable/vocabulary.py`,
and `choices.py` makes such a list from the facts of a `table.ask`. `source.py` turns rules into a strategy.
`analyses/explain/` chooses the rules.
"""
