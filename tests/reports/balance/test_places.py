"""What the report says of last place, of a game's last two players, and of a rule file's teams and choices."""

from pathlib import Path

import pytest

from bluffsim.analyses.balance import choices
from bluffsim.reports.balance.findings import length
from bluffsim.reports.balance.front_matter import FrontMatter
from bluffsim.reports.balance.result import ReportResult
from tests.reports.balance.test_findings import report, said

RULES = Path(__file__).parents[3] / "examples" / "rules"


def winner(table):
    """Every seat wins equally often, but seat 4 is last unless it wins."""
    first = 1 + table.dice.below(4)
    last = 3 if first == 4 else 4
    return {seat: 1 if seat == first else 4 if seat == last else 2 for seat in range(1, 5)}


@pytest.mark.parametrize(("until", "verdict"), [("last-left", "unfair"), ("first-out", "fair")])
def test_last_place_counts_towards_fairness_when_it_is_played_for(until, verdict):
    """A share's standard error is 1.8 points."""
    result = report([f"multi-card:play_until={until}", winner], players=4, games=600, tolerance=20, compile=False)
    assert result.scorecard.verdict[0] == verdict
    assert list(result.tables["places"].query("reported")["last"]) == pytest.approx([0, 0, 0.25, 0.75], abs=0.07)
    assert said(result, "last place").startswith("Among regular bots, seat 4 is last most often")
    assert ("comes last" in said(result, "seats")) == (verdict == "unfair")


def test_it_says_whether_the_last_two_players_drag(monkeypatch):
    result = report("multi-card:play_until=last-left", players=4, games=200)
    share = result.scorecard.last_two[0]
    assert 0.05 < share < 0.95
    monkeypatch.setattr(length, "LONG_ENDING", share / 2)
    assert "Among regular bots, the last two players make" in said(ReportResult(result._study, FrontMatter()), "ending")
    monkeypatch.setattr(length, "LONG_ENDING", 1)
    assert "not shown to make a game drag" in said(ReportResult(result._study, FrontMatter()), "ending")


def test_a_rule_files_teams_choices_and_measures(monkeypatch):
    monkeypatch.setattr(choices, "_ASKS_OF_RULES", 300)
    result = report(f"multi-card+{RULES / 'shield.py'}+{RULES / 'partners.py'}", players=4, games=300)
    assert "Seats 1 and 3 always won together, as a team" in said(result, "seats")
    assert result.tables["drama"].comebacks_by_chance[0] == pytest.approx(0.5)
    assert "The regular, casual and expert bots choose at random at “shield”" in said(result, "choices")
    assert list(result.tables["options"].option) == ["no", "yes"] and "options" not in result._game_reports[0].findings
    assert "cards turned away" in said(result, "measures")
