"""Plays for fun: mostly honest, forgets the discards, and guesses on a whim.

It lies with whatever comes to mind, even a card that has gone. It spots a lie only about its own card or the card
just shown. It takes up the optional rules when the mood strikes, and challenges every sound that seems wrong.
"""

from bluffsim.donut import Chance, Claim, View


def claim(view: View, truth: Chance = 0.6) -> Claim:
    return view.truth if view.can_tell_truth and view.luck < truth else view.lies.pick(view.dice)


def guess(view: View, trust: Chance = 0.5) -> int:
    said, shown = view.claim, view.last_turn.card
    gone = (view.card in said.cards) + (shown in said.cards and shown in view.discards)
    if gone < len(said.cards) and view.luck < trust:
        return said.believed
    others = view.deck - said.cards
    return said.answer_for(others.pick(view.dice)) if others else said.believed


def declare(view: View, declare: Chance = 0.5) -> bool:
    return view.luck < declare


def join(view: View, volunteer: Chance = 0.25) -> bool:
    return view.luck < volunteer


def judge(view: View, trust: Chance = 0.5) -> int:
    return guess(view, trust)


def challenge(view: View) -> bool:
    return view.sound_seems_wrong
