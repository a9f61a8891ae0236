"""The quick way to play strategies that are plain Python: one call of the scribe for each of their decisions."""

from typing import Any

import numpy as np

from bluffsim.sim.engine.batch.block import DECISIONS
from bluffsim.sim.engine.question import Question, RolloutLike
from bluffsim.sim.engine.views import view_encoder


def drive_python(rollout: RolloutLike, drive: int) -> int:
    """As the `drive` at that address, but it has the bots answer every question. The block must have one lane.

    A `Question` is made only to say what has gone wrong.
    """
    view_decoder = rollout.view_decoder
    job, words, view_of = view_decoder.request, view_decoder.words, view_decoder.view
    write, address, answered = view_decoder.encoder.call, job.address, job.answer
    asks: dict[int, tuple[Any, ...]] = {
        seat * DECISIONS + index: (
            seat,
            rollout.python.function(f"seat {seat}", bot.decision_fns[decision.name]),
            decision.returns,
            decision.encode,
        )
        for seat, bot in enumerate(rollout.bots)
        for index, decision in enumerate(rollout.kernels.decisions)
        if bot
    }
    job.drive, job.opcode = drive, view_encoder.PLAY_ON
    length, job.opcode = write(address), view_encoder.ANSWER
    while length > 0:
        seat, fn, returns, words_of = asks[words[view_encoder.ASKED]]
        try:
            answer = fn(view_of(length, seat))
        except (Exception, SystemExit) as error:
            raise Question(rollout, seat).raised(error) from error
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
            length = -view_encoder.ILLEGAL
        else:
            length = write(address)
        if length == -view_encoder.ILLEGAL:
            raise Question(rollout, seat).illegal_answer(answer)
    return -length
