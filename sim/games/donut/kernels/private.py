"""Carries out the actions of a rule file that concern what one seat knows. `hooks.py` calls it."""

from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.games.donut.cards import NO_PLACE
from bluffsim.sim.games.donut.kernels import block as b
from bluffsim.sim.games.donut.kernels.block import DonutBlock, for_seat
from bluffsim.sim.games.donut.kernels.knowledge import note_discards_in
from bluffsim.sim.games.donut.kernels.seats import next_living


@kernel
def open_view(t: DonutBlock, i: int, seat: int) -> None:
    """Make this seat's view describe the turn that the rule's step belongs to, until `close_view`.

    What `close_view` does not put back, the kernels set again before they read it.
    """
    t.saved_speaker, t.saved_decision, t.seems_wrong[i] = t.speaker[i], t.decision, 0
    if t.rules.recall < 1:
        note_discards_in(t, i)
        t.forgot[i] = t.forgotten[seat, i]
    if t.rule_step < b.STYLE:
        t.style[i], t.claim[i], t.responses[i] = t.usual_style[i], NO_PLACE, 0
        t.neighbour[i] = next_living(t, i, t.speaker[i])
    if t.rule_step >= b.LIVES_LOST:
        t.decision = b.CHALLENGE  # as there, the card has been shown, so simultaneous responses are known
    if t.rule_step >= b.AFTER_TURN:
        t.turns[i] -= 1
        t.speaker[i] = t.last_speaker[i]


@kernel
def close_view(t: DonutBlock, i: int) -> None:
    t.speaker[i], t.decision = t.saved_speaker, t.saved_decision
    t.turns[i] += t.rule_step >= b.AFTER_TURN


@shared
def show_card(t: DonutBlock, i: int, holder: int, seat: int) -> None:
    t.seen_by[i] |= for_seat(1 << seat, holder)


@shared
def hide_card(t: DonutBlock, i: int, holder: int) -> None:
    """Record that nobody has seen a seat's card, because it is a new one."""
    t.seen_by[i] &= ~for_seat(255, holder)
