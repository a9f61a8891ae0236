"""Plays any game with any bots.

The layers above need one call: "play these deals, and give me a row for each".

    rows = Match(ruleset, bots).play(seed, range(1000))  # a `GameRows`: winners, lengths and counters

A deal is a game's number within a seed, from 0. Its row depends only on the match, the seed and the deal, so deals can
be played in any order, thread or process. `jobs/` relies on this to split a run into chunks and add up the results.

Start with `match.py`, and then read:

- `bot.py`: a loaded strategy, ready to be seated.
- `rollout.py` and `rollout_modes.py`: some deals in progress, and the three modes in which they can be driven.
- `batch/`: the block of games that advance in lock step, and the compiled loop that drives it.
- `strategy_loop.py` and `rule_loop.py`: how a function about one game is compiled into a loop over a block.
- `question.py`, `python_driver.py`, `views/` and `isolation/`: how strategies that are not compiled take part.
- `hooks/` and `rule_runner.py`: rule files.
- `choices/`: the questions that a game file or a rule file puts with `table.ask`.
- `policy/`: policy networks and external policies.
"""
