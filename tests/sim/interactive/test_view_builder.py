"""`make_view` builds views from keywords that agree with the engine's."""

from dataclasses import fields

import pytest

from bluffsim import InputError, cheat, donut
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up, load
from bluffsim.strategies.loading.reading import roster

MAKERS = {"cheat": cheat.make_view, "donut": donut.make_view}


def test_cards_as_text():
    assert list(cheat.make_cards("k, 2 10 2 Joker")) == [2, 2, 10, cheat.KING, cheat.JOKER]
    assert cheat.make_cards([cheat.ACE, "queen"]) == cheat.make_cards("Q A")
    assert cheat.make_cards("") == cheat.NO_CARDS
    assert [card.number for card in donut.make_cards("crocodile 3 Dog")] == [1, 3, 12]


def test_a_doubt_follows_from_what_is_given():
    view = cheat.make_view("doubt", hand="K K 2", rank="K", my_pile="K", mover={"hand_size": 0, "seen": "3 3"})
    assert (view.count, view.pile_size, view.unseen.count(cheat.KING), view.is_last_play) == (1, 2, 1, True)
    assert view.mover == view.opponents[-1] and list(view.mover.seen) == [3, 3]
    assert (view.me.hand_size, str(view.allowed)) == (3, "K")
    assert cheat.make_view("doubt", is_last_play=True).mover.hand_size == 0


def test_a_guess_follows_from_what_is_given():
    view = donut.make_view("guess", card="owl", claim="hat", discards=[1, 2], speaker={"lives": 1}, memory=[4])
    assert (view.style, view.card.number, len(view.unseen), str(view.truth)) == (donut.CLOTHING, 8, 9, "hat")
    assert view.neighbour == view.me and view.speaker == view.opponents[-1] and view.speaker.lives == 1
    assert list(view.memory[:2]) == [4, 0]
    view = donut.make_view("judge", responses={4: donut.LOWER}, last_turn={"card": 3, "claim": 4})
    assert not view.card and view.living == 3 and view.responses.of(view.neighbour) == donut.LOWER
    assert view.last_turn.claim.answer_for(view.last_turn.card) == donut.HIGHER


@pytest.mark.parametrize(
    ("variant", "given", "derived"),
    [
        ("up-down+repeat+passing+jokers", "hand rank my_pile is_lead", "allowed may_pass unseen in_play rules"),
        ("alternating+donut-round", "card style discards", "claims truth lies can_tell_truth unseen deck rules"),
    ],
)
def test_it_agrees_with_the_engine(variant, given, derived):
    rules, compared = ruleset(variant), 0
    match = Match(rules, [bot.uncompiled() for bot in line_up("random", rules)])
    for question, _ in zip(match.start(1, range(20)).steps(), range(150), strict=False):
        if question.decision.name in ("play", "claim"):
            real = vars(question.view)
            made = MAKERS[rules.game.name](
                question.decision.name, variant=variant, **{n: real[n] for n in given.split()}
            )
            assert {n: getattr(made, n) for n in derived.split()} == {n: real[n] for n in derived.split()}
            assert [type(getattr(made, field.name)) for field in fields(made)] == [*map(type, real.values())]
            compared += 1
        question.answer(question.ask_bot())
    assert compared > 20


@pytest.mark.parametrize("game", games().values(), ids=list(games()))
def test_the_roster_can_answer_the_default_views(game):
    rules = ruleset(next(iter(game.variants)))
    for name in roster(game):
        for decision in GameKernels.of(game).decisions:
            answer = load(name, rules).decision_fns[decision.name].function(MAKERS[game.name](decision.name))
            assert type(getattr(answer, "item", lambda answer=answer: answer)()) is decision.returns


def test_the_seed_sets_luck_and_dice():
    draws = [(view.luck, view.dice.random()) for view in (cheat.make_view("play", seed=seed) for seed in (1, 1, 2))]
    assert draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: cheat.make_view("dout"), "Did you mean 'doubt'"),
        (lambda: cheat.make_view("play", pile=3), "Did you mean"),
        (lambda: cheat.make_view("play", hand="K K K K K"), "lacks: K"),
        (lambda: cheat.make_view("play", hand="KK"), "'KK' is not a card"),
        (lambda: cheat.make_view("play", variant="judge"), "not Cheat"),
        (lambda: cheat.make_view("doubt", mover={"hand": 3}), "hand_size"),
        (lambda: cheat.make_view("doubt", mover={"seat": 9}), "no seat"),
        (lambda: cheat.make_view("doubt", mover=2), "dict"),
        (lambda: donut.make_view("guess", claim="hatt"), "Did you mean 'hat'"),
        (lambda: donut.make_view("claim", card=3, discards="3"), "among the discards"),
    ],
)
def test_wrong_input(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
