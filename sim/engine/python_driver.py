"""Plays strategies that run as plain Python with one call of the view encoder for each of their decisions.

`Rollout.finish` uses this in place of a loop over `Question`s, which is slower.
"""

from typing import Any

import numpy as np

from bluffsim.sim.engine.batch.block import DECISIONS
from bluffsim.sim.engine.question import Question, RolloutLike
from bluffsim.sim.engine.views import view_encoder


def drive_python(rollout: RolloutLike, drive: int) -> int:
    """Play on as the `drive` at this address does, but have the bots answer every question. Return its status.

    The block must have one lane. A `Question` is made only to describe an error.
    """
    view_decoder = rollout.view_decoder
    request, words, view_of = view_decoder.request, view_decoder.words, view_decoder.view
    encode, address, answered = view_decoder.encoder.call, request.address, request.answer
    handlers: dict[int, tuple[Any, ...]] = {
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
    request.drive, request.opcode = drive, view_encoder.PLAY_ON
    length, request.opcode = encode(address), view_encoder.ANSWER
    while length > 0:
        seat, fn, returns, answer_words = handlers[words[view_encoder.ASKED]]
        try:
            answer = fn(view_of(length, seat))
        except (Exception, SystemExit) as error:
            raise Question(rollout, seat).raised(error) from error
        answer = answer if type(answer) is returns or not isinstance(answer, np.generic) else answer.item()
        try:
            if type(answer) is not returns:
                raise TypeError
            if returns is bool:  # the commonest case
                answered[0] = answer
            else:
                for place, word in enumerate(answer_words(answer)):
                    answered[place] = word
        except (TypeError, ValueError):  # the second is for a number of over 64 bits
            length = -view_encoder.ILLEGAL
        else:
            length = encode(address)
        if length == -view_encoder.ILLEGAL:
            raise Question(rollout, seat).illegal_answer(answer)
    return -length
