"""The settings of Dog Hat Donut: their defaults and limits, the values derived from them, and their description."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_serializer, model_validator

from bluffsim.sim.core.settings import HOUSE_RULE_MARK, READING_MARK, BaseRules, NumericSetting, setting
from bluffsim.sim.errors import IncompatibleError
from bluffsim.sim.games.donut.deck import ASSUMED, Face, check_deck, read_deck
from bluffsim.sim.util.parsing import match_choice
from bluffsim.sim.util.text import format_value

MAX_PLAYERS = 6
# These limits keep each of a seat's counts within a byte. Only a game with a rule file can reach them.
MAX_TURNS, MAX_LIVES_WON = 250, 230

Lives = Annotated[int, Field(ge=1, le=20)]
_CHANCE = "a chance from 0 to 1"


class DonutRules(BaseRules):
    """The settings of one game of Dog Hat Donut. The kernels and `view.rules` get the numeric ones."""

    players: int = setting(4, "The number of players.", "a whole number from 2 to 6", ge=2, le=MAX_PLAYERS)
    lives: Lives | tuple[Lives, ...] = setting(
        3,
        "Lives at the start; a different number for each seat is a house rule‡.",
        "1 to 20, or one such number a seat, as 3/4/3/3",
    )
    next_speaker: Literal["left", "most-lives"] = setting(
        "left", "Who speaks next.", "left or most-lives", HOUSE_RULE_MARK
    )
    recall: float = setting(1.0, "The chance that a player remembers a discard.", _CHANCE, READING_MARK, ge=0, le=1)
    style: Literal["number", "clothing", "animal", "alternating"] = setting(
        "number", "What a claim is about.", "number, clothing, animal or alternating"
    )
    alternate_every: Literal["turn", "lap"] = setting(
        "turn", "When alternating styles change.", "turn or lap", READING_MARK
    )
    deck: Literal["assumed"] | tuple[Face, ...] = setting(
        "assumed", "The cards; the printed rules don't list them.", "assumed, or a CSV file", READING_MARK
    )
    donut_round: bool = setting(False, "A speaker with one life may declare a Donut Round.", "true or false")
    donut_when: Literal["always", "last-two"] = setting(
        "always", "When a Donut Round may be declared.", "always or last-two", READING_MARK
    )
    open_season: bool = setting(False, "Every living player may respond.", "true or false")
    judge: bool = setting(False, "A player who is out responds last in every turn.", "true or false")
    responses: Literal["in-turn", "simultaneous"] = setting(
        "in-turn", "Whether responders hear each other.", "in-turn or simultaneous", READING_MARK
    )
    speaker_loses: Literal["one", "each"] = setting(
        "one", "The speaker loses one life if anyone is right, or one for each who is.", "one or each", READING_MARK
    )
    judge_is: Literal["first", "latest"] = setting(
        "first", "Whether the first or the latest player to go out is the Judge.", "first or latest", READING_MARK
    )
    animal_activity: bool = setting(
        False, "A speaker must make the sound of the last animal that they played.", "true or false"
    )
    forget: float = setting(
        0.02, "The chance that a speaker forgets to make the sound.", _CHANCE, READING_MARK, ge=0, le=1
    )
    misremember: float = setting(
        0.1, "The chance that a player misremembers which sound is due.", _CHANCE, READING_MARK, ge=0, le=1
    )

    alternating = NumericSetting(bool, lambda rules: rules.style == "alternating")
    alternates_by_lap = NumericSetting(bool, lambda rules: rules.alternate_every == "lap", visible=False)
    most_lives_speaks = NumericSetting(bool, lambda rules: rules.next_speaker == "most-lives")
    donut_last_two = NumericSetting(bool, lambda rules: rules.donut_when == "last-two")
    judge_is_latest = NumericSetting(bool, lambda rules: rules.judge_is == "latest", visible=False)
    simultaneous = NumericSetting(bool, lambda rules: rules.responses == "simultaneous")
    speaker_loses_each = NumericSetting(bool, lambda rules: rules.speaker_loses == "each")
    rule_files = NumericSetting(int, lambda rules: len(rules.house_rules))
    shows_cards = NumericSetting(bool, lambda rules: any(rule.shows_cards for rule in rules.house_rules))

    @classmethod
    def read(cls, name: str, value: Any) -> Any:
        if name == "deck" and isinstance(value, str | Path):
            path = value.strip() if isinstance(value, str) else value
            return "assumed" if match_choice(path, ["assumed"]) == "assumed" else read_deck(path)
        if name == "deck":
            return check_deck(value)
        return cls.by_seat(name, value) if name == "lives" else super().read(name, value)

    @field_serializer("deck")
    def _write_deck(self, deck: Any) -> Any:
        return deck if deck == "assumed" else [face._asdict() for face in deck]

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if len(self.starting_lives) != self.players:
            raise IncompatibleError(
                f"lives={format_value(self.lives)} is for {len(self.starting_lives)} seats, but there are "
                f"{self.players} players. Give one number, or one a seat."
            )
        if len(self.faces) <= self.players:
            raise IncompatibleError(
                f"The deck has too few cards: {len(self.faces)}, and {self.players} players need {self.players + 1}."
            )
        return self

    @classmethod
    def file_settings(cls) -> tuple[str, ...]:
        return ("deck",)

    @classmethod
    def seat_settings(cls) -> tuple[str, ...]:
        return ("lives",)

    def with_handicaps(self, name: str, own: Mapping[int, int]) -> tuple[int, ...]:
        return tuple(own.get(seat, lives) for seat, lives in enumerate(self.starting_lives))

    @property
    def has_places(self) -> bool:
        return True

    @property
    def faces(self) -> tuple[Face, ...]:
        return ASSUMED if self.deck == "assumed" else self.deck

    @property
    def starting_lives(self) -> tuple[int, ...]:
        return (self.lives,) * self.players if isinstance(self.lives, int) else self.lives

    @property
    def _several_respond(self) -> bool:
        return (self.open_season or self.judge) and self.players > 2

    def clauses(self) -> list[str]:
        alternating = f"Number, Clothing and Animal Bluff alternating every {self.alternate_every}†"
        lives = f"{format_value(self.lives)} {'life' if self.lives == 1 else 'lives'}"
        clauses = [
            f"Dog Hat Donut for {self.players} players",
            f"{lives} each" if isinstance(self.lives, int) else f"{lives} by seat‡",
            alternating if self.style == "alternating" else f"{self.style.title()} Bluff",
            "the assumed deck†" if self.deck == "assumed" else f"a deck of {len(self.faces)} cards",
            "every discard remembered†" if self.recall == 1 else f"a discard remembered with chance {self.recall}†",
            self.next_speaker == "most-lives" and "whoever has most lives speaks next‡",
            self.donut_round
            and f"Donut Rounds {'at any time' if self.donut_when == 'always' else 'for the last two'}†",
            self.open_season and "Open Season",
            self.judge and f"the {self.judge_is} player out is the Judge†",
            self._several_respond and f"responses {self.responses.replace('-', ' ')}†",
            self._several_respond
            and f"the speaker loses one life {'at most' if self.speaker_loses == 'one' else 'to each'}†",
            self.animal_activity and f"Animal Activity (forget {self.forget}†, misremember {self.misremember}†)",
            self.rule_files > 0 and f"cut off after {MAX_TURNS} turns",
        ]
        return [clause for clause in clauses if isinstance(clause, str)]

    def deck_in_words(self) -> list[str]:
        return [
            ", ".join(filter(None, (f"{face.number} {face.animal}", face.clothing, "donut" if face.donut else "")))
            for face in self.faces
        ]

    def assumptions(self) -> list[str]:
        if self.deck != "assumed":
            return []
        return ["The deck is assumed: the printed rules don't list the cards. Use yours with --set deck=FILE."]

    def warnings(self) -> list[str]:
        in_step = (self.style, self.alternate_every, self.next_speaker) == ("alternating", "turn", "left")
        if not in_step or self.players % 3 or self.replaces("style", "next_speaker"):
            return []
        return [
            f"With {self.players} players, alternating every turn ties each seat to one style until someone is out. "
            "Try --set alternate_every=lap."
        ]

    def decisions(self) -> tuple[str, ...]:
        optional = {
            "declare": self.donut_round,
            "join": self.open_season,
            "judge": self.judge,
            "challenge": self.animal_activity,
        }
        return ("claim", "guess", *(name for name, used in optional.items() if used), *self.choices)

    def other_readings(self) -> dict[str, list[object]]:
        readings: dict[str, list[object]] = {"recall": [0.5 if self.recall > 0.75 else 1.0]}
        if self.style == "alternating":
            readings["alternate_every"] = ["lap" if self.alternate_every == "turn" else "turn"]
        if self.donut_round and self.players > 2:
            readings["donut_when"] = ["last-two" if self.donut_when == "always" else "always"]
        if self._several_respond:
            readings["responses"] = ["simultaneous" if self.responses == "in-turn" else "in-turn"]
            readings["speaker_loses"] = ["each" if self.speaker_loses == "one" else "one"]
        if self.judge and self.players > 3:
            readings["judge_is"] = ["latest" if self.judge_is == "first" else "first"]
        if self.animal_activity:
            readings["forget"] = [0.1 if self.forget < 0.06 else 0.02]
            readings["misremember"] = [0.25 if self.misremember < 0.18 else 0.1]
        return readings
