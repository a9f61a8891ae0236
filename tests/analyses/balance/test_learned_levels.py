"""Which learned player a report seats, and under which rules. The players are shipped ones with made-up evidence."""

from dataclasses import replace
from zlib import crc32

import pytest

import bluffsim
from bluffsim.analyses.balance import training_jobs
from bluffsim.analyses.rule_search import single_changes
from bluffsim.analyses.training import trainer
from bluffsim.sim.errors import InputError
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.evidence import Evidence, Gain

NOTHING = Gain(0, -0.01, 0.01)
HOLDS = Evidence(rounds=1, improvement=NOTHING, seat_shift=0, challengers={"copy": NOTHING}, is_thorough=True)
LOPSIDED = "animal-bluff:lives=6/2/2/2"  # unfair for any players
pytestmark = pytest.mark.usefixtures("own_model_store")


def networks_for(rules):
    """A player is stored under a hash of its weights, so each set of rules gets some of its own."""
    *others, (*hidden, (weights, biases)) = trainer.starting_state(rules).player.networks
    return [*others, [*hidden, (weights, biases + crc32(rules.rules.sentence().encode()) % 1000)]]


def player_for(variant, evidence=HOLDS):
    rules = ruleset(variant)
    return replace(trainer.starting_state(rules).player, networks=networks_for(rules), evidence=evidence)


def report(variant, **arguments):
    return bluffsim.report(variant, **{"players": 4, "games": 200, "seed": 1, "progress": False} | arguments)


@pytest.fixture
def file(tmp_path):
    model_store.write_player(player_for(LOPSIDED), tmp_path / "mine.json")
    return str(tmp_path / "mine.json")


def test_a_player_that_is_seated_by_its_file_is_a_level(file):
    assert report(LOPSIDED).scorecard.top_level[0] == "expert"
    assert report(LOPSIDED, strategy=file).scorecard.top_level[0] == "learned"
    assert report(LOPSIDED, strategy=[file, "casual"]).scorecard.top_level[0] == "learned"


def test_beside_the_printed_game_each_variant_has_its_own_player(file):
    result = report(["animal-bluff", LOPSIDED], strategy=file, players=None)
    assert list(result.scorecard.players) == [4, 4]
    assert list(result.scorecard.strategies) == ["learned", "learned"]
    assert result.scorecard.top_level[1] == "learned"
    seated = [candidate.focus.bots[0].name for candidate in result._study.candidates]
    assert seated == [model_store.shipped(ruleset("animal-bluff")).name, player_for(LOPSIDED).name]


def test_a_file_that_fits_no_variant_is_refused(file):
    with pytest.raises(InputError, match="was learned for other rules"):
        report(["animal-bluff", "number-bluff"], strategy=file)


def readings(result, players="learned"):
    edges = result.tables["edges"].query("strategies == @players and what == 'recall=0.5'")
    return list(zip(edges.kind, edges.seat_lead.notna(), strict=True))


def test_learned_players_try_only_a_reading_that_they_have_learned():
    model_store.store(player_for(LOPSIDED), as_learned=True)
    assert readings(report(LOPSIDED)) == [("unlearned reading", False)]
    model_store.store(player_for(f"{LOPSIDED},recall=0.5", Evidence(rounds=1)), as_learned=True)
    assert readings(report(LOPSIDED)) == [("unlearned reading", False)]
    model_store.store(player_for(f"{LOPSIDED},recall=0.5"), as_learned=True)
    assert readings(report(LOPSIDED)) == [("reading", True)]


@pytest.fixture
def trained(monkeypatch):
    """Every training job gives a player that holds at once. This lists the rules that got a self-play player."""
    rulesets = []

    def train(job, runner):
        rulesets.extend([] if job.rival else [job.ruleset.rules])
        return networks_for(job.ruleset), None if job.rival else HOLDS

    monkeypatch.setattr(training_jobs.TrainingJob, "train", train)
    monkeypatch.setattr(training_jobs, "_estimated_seconds", lambda *jobs: 60)
    return rulesets


def test_with_learn_they_learn_each_reading_first(file, trained):
    assert readings(report(LOPSIDED, strategy=file, learn=True), file) == [("reading", True)]
    assert [rules.recall for rules in trained] == [0.5]  # the given player is not trained again


def test_a_suggestion_for_learned_players_rests_on_players_who_learned_it(trained):
    """Only the learned players' table is examined, since every level of bots finds these rules unfair too."""
    model_store.store(player_for(LOPSIDED), as_learned=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(single_changes, "_tables", lambda section, candidate: [candidate.learned])
        unlearned, learned = (
            report(LOPSIDED, suggest=True, learn=learn)._study.candidates[0].suggestions for learn in (False, True)
        )
    assert unlearned.unlearned > 10
    assert {found.change for found in unlearned.best} <= {"lives=3"}  # the one change that has a shipped player
    assert learned.best
    for found in learned.best:
        case = found.effects[0].case
        assert case.bots[0].name == model_store.found_for(case.ruleset).name
        assert case.is_trusted
