"""`simple` and `random` do just what the rules pages say."""

from collections import defaultdict
from random import Random

import pytest
from scipy.stats import kstest

from bluffsim.sim.engine.match import Match
from bluffsim.strategies.loading.loader import load
from tests.reference import baseline_bots
from tests.reference.samples import RULES
from tests.reference.transcript import Transcript

CASES = [
    ("cheat", "simple", {"random_lie": 0.6, "slip": 0.3, "doubt": 0.15, "doubt_last": 0.4, "doubt_proven": 0.8}),
    ("cheat", "random", {"doubt": 0.3}),
    ("donut", "simple", {"truth": 0.3, "declare": 0.2, "volunteer": 0.7}),
    ("donut", "random", {}),
]
DEFAULTS = {"random_lie": 0, "slip": 0, "doubt": 0.1, "doubt_last": 1, "doubt_proven": 1}
DEFAULTS |= {"truth": 0.5, "declare": 0.5, "volunteer": 0.5}


@pytest.mark.parametrize(("game", "name", "parameters"), CASES)
def test_defaults(game, name, parameters):
    bot = load(name, RULES[game](Random(0)))
    assert {key: parameter.value for key, parameter in bot.parameters.items()} == {
        key: DEFAULTS[key] for key in parameters
    }


@pytest.mark.parametrize(("game", "name", "parameters"), CASES)
def test_every_answer_comes_with_its_stated_chance(game, name, parameters):
    """Lay the answers' chances end to end from 0 to 1. A point drawn from each answer given is then uniform."""
    random, points = Random(1), defaultdict(list)
    for deal in range(60 if game == "cheat" else 150):
        small = {"players": random.choice([3, 4]), "decks": 1, "max_cards": random.choice([1, 2]), "max_turns": 50}
        small["max_cards"] += 2 * (name == "simple" and deal % 2)
        rules = RULES[game](random, **small if game == "cheat" else {"lives": 2})
        match = Match(rules, [load(name, rules).set_to(parameters).uncompiled()] * rules.rules.players)
        faces = {face.number: face for face in getattr(rules.rules, "faces", ())}
        for asked in filter(None, Transcript(match, 3, deal, lambda question: question.ask_bot()).steps):
            chances = getattr(baseline_bots, f"{name}_{game}")(asked.decision, asked.view, faces, **parameters)
            answer = (
                asked.answer and (tuple(asked.answer[0]), *asked.answer[1:])
                if asked.decision == "play"
                else asked.answer
            )
            assert chances[answer] > 0, asked
            if chances[answer] < 0.999:
                for order in (sorted(chances, key=str), sorted(chances, key=chances.get)):
                    before = sum(chances[other] for other in order[: order.index(answer)])
                    points[asked.decision].append(before + random.random() * chances[answer])
    assert len(points) >= 2
    for decision, drawn in points.items():
        assert min(kstest(drawn[start::2], "uniform").pvalue for start in (0, 1)) > 1e-4, decision
