"""Checks every sentence of a report against the tables in its JSON."""

import re
from random import Random

import pytest

import bluffsim
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.analyses.stats.intervals import wilson
from bluffsim.sim.util.text import printable

DONUT = [
    *("number-bluff", "clothing-bluff", "donut-round", "open-season", "judge", "number-bluff:lives=1"),
    *("number-bluff:next_speaker=most-lives", "animal-bluff:lives=9", "donut-round:donut_when=always,lives=2"),
    *("judge:players=6", "clothing-bluff:players=2,lives=10,next_speaker=most-lives", "animal-bluff:players=3"),
]
CHEAT = ["multi-card", "multi-card:max_turns=45", "multi-card:max_turns=90", "multi-card:deal=3", "miscount:deal=4"]
TABLES = [None, None, "simple", "casual", ["expert", "casual"], ["Mum=expert", "A {0} <b>=casual", "Bob=casual"]]
ADVISED = {  # the levels at which a wording's pick must have no drawback
    "a family": ["casual"],
    "for the strongest play tried": ["learned"],
    "for experts": ["expert"],
    "play {pick:or} for even seats": ["casual", "regular", "expert", "learned"],
}
NUMBER = re.compile(r"−?\d[\d,]*(?:\.\d+)?")


def random_report(seed):
    dice = Random(seed)
    variants = dice.choices(CHEAT if seed % 4 == 0 else DONUT, k=dice.randint(1, 5))  # one name may come twice
    table, sized = dice.choice(TABLES), any("players" in each for each in variants)
    return bluffsim.report(
        variants,
        players=None if sized else dice.choice([4, 4, 5, "3-4"]),
        strategy=table[:2] if isinstance(table, list) and sized else table,
        games=dice.choice([3, 200, 600] if seed % 4 == 0 else [3, 400, 3000, 3000]),
        tolerance=dice.choice([5, 10, 25]),
        pace=dice.choice([None, None, 45]),
        within=dice.choice([None, None, 4, "3..10"]),
        rotate_dealer=dice.random() < 0.2,
        seed=seed,
        progress=False,
    )


class Reader:
    def __init__(self, result, game_report):
        data, self.section = result.to_dict(), game_report.section
        self.tolerance, self.findings = data["tolerance"], game_report.findings
        title = self.section.title
        self.tables = {name: [row for row in data[name] if row["game"] == title] for name in result.tables}
        self.names = [each.name for each in self.section.candidates]

    def row(self, figure):
        return self.tables[figure.table][figure.place]

    def estimate(self, figure):
        row, column = self.row(figure), figure.column
        start = f"{column}_" if f"{column}_low" in row else ""
        return row.get(column), row.get(f"{start}low"), row.get(f"{start}high")

    def values(self, figures):
        return [self.estimate(figure)[0] for figure in figures]

    def score(self, figure):
        (row,) = (row for row in self.tables["scorecard"] if (row["variant"], row["players"]) == figure.at)
        return row

    def levels(self, figure):
        skills = (row for row in self.tables["checks"] if row["kind"] == "skill" and row["trusted"])
        return [row for row in skills if (row["variant"], row["players"]) == figure.at]

    def check(self):
        for finding in self.findings.values():
            for sentence in (finding.headline, *finding.detail):
                claims = {name: part for name, part in sentence.parts.items() if isinstance(part, Assertion)}
                for claim in claims.values():
                    self.check_claim(claim)
                says_so = finding.topic in ("Choices", "Unused options") and "weak or unmeasured" in str(finding)
                if "weak or unmeasured" not in sentence.wording and not says_so:
                    assert all(self.row(figure)["trusted"] for claim in claims.values() for figure in claim)
                self.check_numbers(sentence, claims)
                self.check_names(sentence, claims)
                self.check_words(sentence, claims)
            if pick := finding.headline.parts.get("pick"):
                self.check_advice(pick, finding)
        if "no verdict" not in self.findings:
            self.check_extremes()

    def check_claim(self, claim):
        assert all(figure.at == (self.row(figure)["variant"], self.row(figure)["players"]) for figure in claim)
        for place, (value, low, high) in enumerate(map(self.estimate, claim)):
            holds = {
                "stand": lambda: True,
                "equal": lambda: value in claim.bound,  # noqa: B023
                "unmeasured": lambda: value is None,  # noqa: B023
                "over": lambda: value > claim.bound,  # noqa: B023
                "under": lambda: value < claim.bound,  # noqa: B023
                "shown over": lambda: low > claim.bound,  # noqa: B023
                "shown under": lambda: high < claim.bound,  # noqa: B023
                "least": lambda: place or value == min(self.values(claim.among)),  # noqa: B023
                "most": lambda: place or value == max(self.values(claim.among)),  # noqa: B023
            }
            assert holds[claim.kind](), claim

    def check_numbers(self, sentence, claims):
        """Each is a cell that the sentence cites, as rounded."""
        text = "".join(sentence.pieces[::2])
        for words in (part for part in sentence.parts.values() if isinstance(part, str)):
            text = re.sub(rf"(?<![\d.]){re.escape(printable(words))}(?!\.?\d)", "", text)
        figures = [figure for claim in claims.values() for figure in claim]
        labels = [
            self.row(each).get(key)
            for each in figures
            for key in ("strategy", "what", "team", "teams", "option", "decision")
        ]
        for label in filter(None, [*labels, *(bot.label for bot in self.section.bots)]):
            text = text.replace(label, "")
        keys = ("players", "seat", "best_seat", "worst_seat", "turns")
        cells = [self.section.focus, *(self.row(each).get(key) for each in figures for key in keys)]
        cells += [cell for each in figures for cell in self.estimate(each)]
        cells = [abs(cell) * scale for cell in cells if isinstance(cell, int | float) for scale in (1, 100)]
        for found in NUMBER.findall(text):
            digits = found.strip("−,").replace(",", "")
            step = 10.0 ** -len(digits.partition(".")[2])
            slack = 1 if re.search(rf"(under|over) {digits}%", text) else 0.5  # a lone bound is rounded outwards
            assert any(abs(float(digits) - cell) <= slack * step + 1e-9 for cell in cells), (found, str(sentence))

    def check_names(self, sentence, claims):
        figures = [figure for claim in claims.values() for figure in claim]
        cited = {each.variant for each in figures} | {self.row(each).get("against") for each in figures}
        for before, name, after in zip(*(sentence.pieces[at::2] for at in range(3)), strict=False):
            assert name in cited or (name in self.names and re.search("variants? but", str(sentence))), (before, name)
            if size := re.match(r" with (\d+) players", after):
                assert (name, int(size[1])) in {each.at for each in figures}
        if size := re.match(r"With (\d+) players, ", str(sentence)):
            assert {each.players for each in figures} <= {int(size[1])}

    def check_words(self, sentence, claims):
        """What the wording itself asserts."""
        wording, rows = sentence.wording, {name: list(map(self.row, claim)) for name, claim in claims.items()}
        if told := re.search(
            r"\} (.+?) for a family(?: and|, but (.+?)) (among self-play bots|under perfect play|among experts)"
            r"|are (.+?) for a family",
            wording,
        ):
            assert {row["check"] for row in rows["low"]} == {"casual"}
            assert (
                f"{rows['low'][0]['verdict']} for a family" in wording
                and len({row["verdict"] for row in rows["low"]}) == 1
            )
            assert {row["check"] for row in rows["top"]} <= (
                {"learned"} if "self-play" in wording else {"perfect"} if "perfect" in wording else {"expert"}
            )
            for row in rows["top"]:
                lead = max(row["seat_lead_low"], row.get("last_lead_low") or 0)
                assert lead > 3 * self.tolerance if "broken" in wording else row["verdict"] in wording, told
        if " pays" in wording:
            assert all(row["strategies"] == "learned" for row in rows["pays"]) and claims["pays"].kind == "shown over"
        if "untested" in wording:
            assert all(value in (None, 0) or value is True for value in self.values(claims["x"]))
        if "even seats from" in wording or "play {pick" in wording:
            assert {row["verdict"] for row in rows["pick"]} == {"fair"}
        if "finished." in wording and "All" in wording:
            assert not any(row["unfinished"] for row in self.tables["scorecard"])
        if re.search("counts (most|least)|most of all", wording):
            assert len({figure.players for figure in claims["x"].among}) == 1
        most = self.section.first.within[1] if self.section.first.within else 20
        whom = [levels for words, levels in ADVISED.items() if words in wording]
        for pick in claims.get("pick", ()):
            for row in [self.score(pick), *(row for row in self.levels(pick) if whom and row["check"] in whom[0])]:
                assert row["unfinished"] <= 0.01 and row["no_turn"] <= 0.05
                assert row["minutes_median"] <= most and (row["wait_minutes"] or 0) <= 5

    def check_advice(self, pick, finding):
        told = " ".join(map(str, finding.detail))
        assert re.search("The cost among |shows no cost|to set its cost against", told)
        if finding.headline.wording.endswith("nearest to even seats") and pick.first.table == "scorecard":
            won = (row for row in self.tables["scorecard"] if not row["verdict"].startswith("mostly"))
            assert pick.first.value <= min(row["seat_lead"] for row in won if row["players"] == pick.first.players)
        if "even seats from" in finding.headline.wording:
            cited = [part for each in finding.detail if "But" in each.wording for part in each.parts.values()]
            unfair = [row for figure in pick for row in self.levels(figure) if row["verdict"] == "unfair"]
            assert all(row in [self.row(figure) for claim in cited for figure in claim] for row in unfair)
        for figure in pick if "shows no cost" in told else ():
            own = self.row(figure)
            at_its_level = f"Among {own.get('check')} players, that shows no cost" in told
            table, own = ("checks", own) if at_its_level else ("scorecard", self.score(figure))
            rivals = [row for row in self.tables[table] if row["players"] == own["players"] == self.section.focus]
            rivals = [row for row in rivals if row.get("check") == own.get("check")]
            quickest = [row["minutes_median_high"] for row in rivals if row["unfinished"] <= 0.5 and row["games"] > 100]
            assert all(own["minutes_median_low"] < 1.5 * minutes for minutes in quickest)

    def check_extremes(self):
        """No table has a longer wait than the longest that is told, and comebacks come with what chance gives."""
        waits = [row["wait_minutes"] for row in self.tables["scorecard"] if row["wait_minutes"]]
        told = [part for each in self.findings["taking part"].detail for part in each.parts.values()]
        assert max(waits) in [value for claim in told for value in self.values(claim)]
        drama = self.findings.get("drama")
        for figure in drama.headline.parts.get("x", ()) if drama else ():
            winners = 2 if self.tables["seats"][0].get("team") else 1
            assert f"{100 - 100 * winners / figure.players:.0f}% with {figure.players} players" in str(drama)


def checked(result):
    for game_report in result._game_reports:
        Reader(result, game_report).check()
    return result


@pytest.mark.parametrize("seed", range(24))
def test_every_finding_of_a_random_report_is_borne_out_by_its_tables(seed):
    checked(random_report(seed))


def report(variant, **arguments):
    return checked(bluffsim.report(variant, **{"games": 3000, "seed": 1, "progress": False} | arguments))


def said(result, topic):
    return str(result._game_reports[0].findings[topic])


def test_rules_for_two_are_not_advised_for_six():
    two_player = "clothing-bluff+donut-round:players=2,lives=10,next_speaker=most-lives"
    text = " ".join(report([two_player, "clothing-bluff:players=6"], games=9000).findings["Dog Hat Donut"])
    assert f"{two_player} with 2 players" in text
    assert "2 or 6" not in text and f"{two_player} with 6" not in text
    assert "shows no cost" not in text  # there is nothing to set it against


def test_rules_that_leave_somebody_out_are_passed_over():
    """At 2,000 games a share's standard error is 1.1 points."""
    silent = "number-bluff:next_speaker=most-lives"
    result = report(["number-bluff", silent], players="4,6", games=8000, tolerance=8)
    assert list(result.scorecard.no_turn) == pytest.approx([0, 0, 0.48, 0.69], abs=0.045)
    assert f"We pass over {silent}, as somebody gets no turn in too many games" in said(result, "choice")
    assert f"But {silent} has a drawback with 6, as somebody gets no turn" in said(result, "sizes")
    checks = result.tables["checks"].query("check == 'expert'")
    assert list(checks.no_turn > 0.3) == [False, True] and checks.wait_minutes.between(1, 4).all()


def test_rules_that_leave_out_only_a_family_are_not_advised_for_one(monkeypatch):
    usual = Case.no_turn.fget
    often = property(lambda case: wilson(1, 2) if case.bots[0].label == "casual" else usual(case))
    monkeypatch.setattr(Case, "no_turn", often)
    result = report(["judge:lives=4", "judge:lives=5"], players=3, games=400, tolerance=40)
    assert "as among casual players somebody gets no turn in too many games" in said(result, "choice")
    assert "But among casual players, somebody has no turn in 50" in said(result, "taking part")


def test_the_kindest_rules_are_ones_that_finish():
    stalling, table = "multi-card+discard-fours:decks=1", ["expert", "expert", "casual", "casual", "casual"]
    result = report(["multi-card", stalling], strategy=table, games=200, settings={"max_turns": 400})
    assert result.scorecard.unfinished[1] > 0.05
    assert "multi-card is kindest of those with no drawback" in said(result, "table")


def test_what_the_user_has_settled_is_not_doubted_or_assumed():
    cards = [{"number": n, "animal": f"a{n}", "clothing": "hat", "donut": n % 2} for n in range(1, 9)]
    result = report(["donut-round", "donut-round:donut_when=always"], players=3, games=20)
    checks = result.tables["checks"].groupby("variant", sort=False).check
    assert [("donut_when=last-two" in set(each)) for _, each in checks] == [True, False]
    assert result.assumptions[0].startswith("The deck is assumed")
    assert report("judge", settings={"deck": cards}, players=3, games=20).assumptions == []


def test_self_play_comes_first_and_its_seat_advantage_is_explained():
    result = report("multi-card", players=4, tolerance=8)
    assert result.findings["Cheat"][0].startswith(
        "With 4 players, multi-card is fair for a family, but broken among self"
    )
    assert "“opening on 2”" in said(result, "edge").partition(". ")[0]
    edges = result.tables["edges"].query("not reported and kind == 'length'")
    assert edges.share.sum() == pytest.approx(1)
    assert edges.gap.sum() == pytest.approx(result.scorecard.top_seat_lead[0], abs=0.12)  # four standard errors
    assert said(result, "bluffing").startswith("Among self-play bots")


def test_the_nearest_to_even_seats_say_when_nearer_ones_were_passed_over():
    silent, variants = "number-bluff:next_speaker=most-lives", ["number-bluff:lives=4", "number-bluff:lives=3/5/3/3"]
    result = report([*variants, silent], players=4, tolerance=1)
    for text in (said(result, "choice"), said(result, "strong players")):
        assert f"{variants[0]} comes nearest to even seats, of those with no drawback" in text
        assert f"We pass over {silent}" in text and "The cost among" in text


def test_perfect_play_overrules_the_bots():
    result = report("number-bluff", players="2,3", games=100_000)
    (perfect,) = result.tables["checks"].query("check == 'perfect'").itertuples()
    assert (result.scorecard.verdict[0], perfect.verdict, perfect.flips) == ("fair", "unfair", True)
    assert perfect.best_win_rate_low < 0.5505 < perfect.best_win_rate_high < 0.56
    assert said(result, "sizes").startswith("No number of players was shown to stay fair")


def test_a_bots_weakness_is_no_advice():
    text = said(report("classic", players=3), "calling")
    assert text.startswith("The regular bots are poor at calling") and "no advice" in text


def test_named_players_keep_their_neighbours():
    table = {"Mum": "expert", "Ann": "casual", "Bob": "casual"}
    result = report(["number-bluff", "number-bluff:lives=2/4/4"], strategy=table, rotate_dealer=True)
    run = bluffsim.run("number-bluff:lives=2/4/4", players=3, strategy=table, rotate_dealer=True, games=3000, seed=1)
    chances = result.tables["chances"][3:]
    assert (list(chances.strategy), list(chances.win_rate)) == (list(table), list(run.strategies.win_rate))
    assert list(result._game_reports[0].findings)[:2] == ["table", "changes"]
    assert "not tried in number-bluff:lives=2/4/4, where a handicap moves" in said(result, "audience")
    assert "--rotate-dealer" in result.to_dict()["reproduce"]


def test_no_finding_rests_on_a_weak_shipped_player():
    result = report(["number-bluff", "animal-bluff"], players=4, games=400)
    learned = result.tables["checks"].query("check == 'learned'")
    assert list(learned.trusted) == [False, True] and list(result.scorecard.top_level) == ["expert", "learned"]
    assert any(line.startswith("The self-play bots of number-bluff are weak or") for line in result.warnings)


@pytest.mark.parametrize("variants", [["number-bluff"], ["number-bluff", "animal-bluff"]])
@pytest.mark.parametrize("strategy", ["learned", ["learned", "casual"]])
def test_a_weak_player_that_is_asked_for_gives_figures_but_no_verdict(variants, strategy, tmp_path):
    result = report(variants, strategy=strategy, players=4, games=200, out=tmp_path / "report")
    assert said(result, "no verdict").startswith("A self-play bot that is weak or unmeasured plays number-bluff.")
    assert ("seats" in result._game_reports[0].findings) == (len(variants) == 2)
    assert result.scorecard.seat_lead.notna().all()
