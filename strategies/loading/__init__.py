"""Turns the strategies that a user gives into bots, ready to be seated.

Start with `load_all` in `loader.py`. It takes `--strategy bot.py` through four steps, in this order:

1. Read (`reading.py`). Run the file, and note what it defines as a `Definition`. Then do the same for its base.
2. Check (`checks.py`). Reject misspelt decisions and wrong signatures, and wrap each function as a `DecisionFn`.
3. Choose compiled or Python (`building.py`). Join the strategy and its bases into one `Bot`. It plays as plain Python
   if it is a class, or under `--no-compile`, and is otherwise marked to be compiled.
4. Seat (`loader.py`). Give each seat its bot, under its player's name or a label of its own.

Nothing is compiled here, and nothing in `sim/` imports this package. The caller puts the bots in a `Match`.
Before the first game, `prepare` in `sim/engine/jobs/preparation.py` compiles what was marked. Code that fails to
compile, or whose first games differ from Python's, plays as plain Python after all.

What strategies share with rule files, such as running a file and reading parameters, is in `sim/user_code/`.

The steps use `strategy_like.py` (the forms that a strategy can be given in), `player_names.py` (`Mum=expert`),
`classes.py` (strategies that are classes) and `external.py` (policies trained with other tools). `rosters.py`,
`templates.py` and `exploiter_family.py` serve the commands `strategies`, `new` and `exploit`.
"""
