"""The quick way to play strategies that are plain Python: one call of the scribe for each of their decisions."""

from typing import Any

import numpy as np

from bluffsim.sim.engine import scribe
from bluffsim.sim.engine.block import DECISIONS
from bluffsim.sim.engine.question import Question, Seated


def relay(sitting: Seated, drive: int) -> int:
    """As the `drive` at that address, but it has the bots answer every question. The block must have one lane.

    A `Question` is made only to say what has gone wrong.
    """
    viewer = sitting.viewer
    job, words, view_of = viewer.job, viewer.words, viewer.view
    write, address, answered = viewer.write.call, job.address, job.answer
    asks: dict[int, tuple[Any, ...]] = {
        seat * DECISIONS + index: (
            seat,
            sitting.python.function(f"seat {seat}", bot.ways[decision.name]),
            decision.returns,
            decision.words,
        )
        for seat, bot in enumerate(sitting.bots)
        for index, decision in enumerate(sitting.engine.decisions)
        if bot
    }
    job.drive, job.errand = drive, scribe.PLAY_ON
    length, job.errand = write(address), scribe.ANSWER
    while length > 0:
        seat, way, returns, words_of = asks[words[scribe.ASKED]]
        try:
            answer = way(view_of(length, seat))
        except (Exception, SystemExit) as error:
            raise Question(sitting, seat).raised(error) from error
        answer = answer if type(answer) is returns or not isinstance(answer, np.generic) else answer.item()
        try:
            if type(answer) is not returns:
                raise TypeError
            if returns is bool:  # most are
                answered[0] = answer
            else:
                for place, word in enumerate(words_of(answer)):
                    answered[place] = word
        except (TypeError, ValueError):  # the second is for a number of over 64 bits
            length = -scribe.ILLEGAL
        else:
            length = write(address)
        if length == -scribe.ILLEGAL:
            raise Question(sitting, seat).refusal(answer)
    return -length
