"""Parses goals as people type them: `fair`, `minutes=5..15`, `wait < 90s`, `Ann at least 20%`, `under 10 minutes`.

`search.py` calls it on `--want`. Words become signs first, and the text is then split into a subject and limits.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import inf
from unicodedata import normalize

from bluffsim.analyses.rule_search.goals import EVERY_SEAT, FAIR, Goal, described
from bluffsim.analyses.run import MANY_UNFINISHED, MOST
from bluffsim.analyses.seat_figures import LAST, MEAN_PLACE, MEASURE_PREFIX, WIN_RATE
from bluffsim.analyses.sweep_measures import KNOWN, LAST_LEAD
from bluffsim.sim.errors import InputError
from bluffsim.sim.util import parsing
from bluffsim.sim.util.text import format_value, join_words, quoted, suggest

MAX_GOALS, _MAX_LENGTH = 30, 300
EVERYONE = "everyone"
ALIASES = {
    FAIR: "seat_lead",
    "lead": "seat_lead",
    "minutes": "minutes_median",
    "duration": "minutes_median",
    "time": "minutes_median",
    "turns": "turns_median",
    "wait": "wait_minutes",
    "idle": "idle_minutes",
    "draws": "drawn",
}
_PERSONAL_WORDS = {
    **dict.fromkeys(["chance", "wins", WIN_RATE], WIN_RATE),
    **dict.fromkeys([LAST, "chance of being last"], LAST),
    **dict.fromkeys([MEAN_PLACE, "place"], MEAN_PLACE),
}

_SIGNS = {
    "<=": r"=<|≤|⩽|< =|\b(?:is )?(?:at most|up to|within|not? (?:more|longer) than|a maximum of)(?=\s*[-+−.,]?\d)",
    ">=": r"=>|≥|⩾|> =|\b(?:is )?(?:at least|not? (?:less|fewer|shorter) than)(?=[\s\d])",
    "<": r"(?<!\S)(?:is )?(?:under|below|(?:less|fewer|shorter|quicker|faster) than)(?=\s*[-+−.,]?\d)",
    ">": r"(?<!\S)(?:is )?(?:over|above|(?:more|longer) than)(?=\s*[-+−.,]?\d)",
    "=": r"==|(?<!\S)(?:is )?(?:between|from)(?=\s+[-+−.,]?\d)",
}
_UNITS: dict[str, dict[str, float]] = {  # for the unit of a measure: what may follow a number, and what one is worth
    "%": {"%|percent|per cent": 0.01},
    "points": {"%|percent|points?|pts?|pp": 0.01},
    "minutes": {"m|mins?|minutes?": 1, "s|secs?|seconds?": 1 / 60, "h|hrs?|hours?": 60},
    "turns": {"turns?": 1},
    MEASURE_PREFIX: {"%|percent|per cent": 0.01},  # the user's own may be a flag
}
_AMOUNT = r"[-+−]?[.,]?\d[^<>=]*?"
_ORDER = r"\s*([<>]=?)\s*"
_RANGE_SEPARATOR = r"(?<=[\w%])(?<!\de)\s*(?:\.{2,3}|[-–—…]|(?:to|and)(?![a-z]))\s*|^(?:\.{2,3}|…)\s*"
_GOAL_SEPARATOR = r"\s*[,;]\s*(?=[^\W\d]|[<>]|$)|\s+and\s+(?=[^\W\d]|[<>])|(?<=fair)(?:,| and)\s+"
_SPELT_OUT = {r"\bhalf an hour\b": "30 minutes", r"\b(?:an?|one) (hour|minute)\b": r"1 \1"}
_OR_BEYOND = {"<=": "or (?:less|fewer|under|shorter)|max|at most", ">=": "or (?:more|over|longer)|at least"}
_LASTS = "(?:that |should )?(?:lasts?|lasting|takes?|of|ends? in|are|be|length)"
_A_GAME = rf"^(?:(?:a|the) )?(?:games?\b)?\s*(?:{_LASTS}\b)?\s*"
_QUOTES = "'\"“”\u2018’"
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}

Limit = tuple[str, str]  # a sign and an amount, as typed


@dataclass(frozen=True)
class GoalParser:
    """Parses goals about one game's measures, and about the players at a mixed table."""

    title: str  # of the game
    measures: Sequence[str]  # the names of those that apply to the game
    players: Sequence[str]  # none unless the table is mixed
    tolerance: float
    seats: int = 0  # at the smallest table

    def parse(self, want: object) -> list[Goal]:
        """Return the goals in `want`, with implied ones that keep out rules whose games stall or are mostly drawn."""
        goals = list(
            dict.fromkeys(goal for text in _texts(want, [*self.players, *self._own]) for goal in self._read(text))
        )
        if len(goals) > MAX_GOALS:
            raise InputError(f"A search has at most {MAX_GOALS} goals, not {len(goals)}.")
        for one, other in (pair for both in combinations(goals, 2) for pair in (both, both[::-1])):
            if one.column == other.column and (one.too_high(other.low) or other.too_low(one.high)):
                raise InputError(f"The goals {quoted(one.text)} and {quoted(other.text)} contradict each other.")
        allowed = min((goal.high for goal in goals if goal.measure == "unfinished"), default=None)
        if allowed is None or allowed > MOST:
            limit = MANY_UNFINISHED if allowed is None else MOST
            goals.append(Goal(f"unfinished<={limit:.0%}", "unfinished", high=limit, implied=True))
        wants_draws = any(goal.measure == "drawn" and goal.low >= MOST for goal in goals)
        if "drawn" in self.measures and not wants_draws:
            goals.append(Goal(f"draws<={MOST:.0%}", "drawn", high=MOST, implied=True))
        return goals

    @cached_property
    def _own(self) -> dict[str, str]:
        """The user's measures, by their names with and without the prefix."""
        keys = [key for key in self.measures if key.startswith(MEASURE_PREFIX)]
        return {name: key for key in keys for name in (key.removeprefix(MEASURE_PREFIX), key)}

    @cached_property
    def _personal(self) -> dict[str, tuple[str, str]]:
        """Whose figure and which, for subjects such as `Ann.last`, `seat 2`, `seat 1's mean place` and `last`."""
        words, seats = self._own | _PERSONAL_WORDS, [*(f"seat {seat + 1}" for seat in range(self.seats)), EVERY_SEAT]
        subjects = {seat: (seat, WIN_RATE) for seat in seats if seat not in self.players}
        subjects |= {figure: (EVERY_SEAT, figure) for figure in (LAST, MEAN_PLACE) if figure not in self.players}
        return subjects | {
            f"{who}{joint}{word}": (who, figure)
            for who in (*seats, EVERYONE, *self.players)
            for joint in (" ", ".", "'s ", "’s ")
            for word, figure in words.items()
        }

    def _read_personal(self, text: str, who: str, figure: str, limits: Sequence[Limit]) -> list[Goal]:
        if figure in (LAST, MEAN_PLACE) and LAST_LEAD not in self.measures:
            raise InputError(f"The goal {quoted(text)} is about places, which these rules of {self.title} do not have.")
        return [
            replace(
                _goal(text, name if figure == WIN_RATE else f"{name}.{figure}", figure, limits, name),
                of_seats=name not in self.players,
            )
            for name in ((self.players or [EVERY_SEAT]) if who == EVERYONE else [who])
        ]

    def _read(self, text: str) -> list[Goal]:
        subject, limits = _parsed(text, [*self.players, *([LAST] if "%" in text else [])], self._own)
        players = parsing.match_choice(subject, self.players)
        name = parsing.match_choice(subject, known := [*KNOWN, *ALIASES, EVERYONE, "verdict"])
        if name in known and players in self.players:
            raise InputError(f"In the goal {quoted(text)}, {name} may be a measure or a player. Rename the player.")
        if (name, limits) == (FAIR, []) or (name in (FAIR, "verdict") and _says_fair(limits)):
            return [Goal(FAIR, "seat_lead", high=self.tolerance)]
        if players in self.players or (name == EVERYONE and self.players):
            return self._read_personal(text, EVERYONE if name == EVERYONE else players, WIN_RATE, limits)
        if (measure := ALIASES.get(name, name)) in self.measures and measure in KNOWN:
            return [_goal(text, name, measure, limits)]
        if (own := parsing.match_choice(subject, self._own)) in self._own:
            return [_goal(text, own, self._own[own], limits)]
        if personal := self._personal.get(parsing.match_choice(subject, self._personal)):
            return self._read_personal(text, *personal, limits)
        raise InputError(f"The goal {quoted(text)} {self._unknown(subject, measure)}")

    def _unknown(self, subject: str, measure: str) -> str:
        if measure in KNOWN:
            return f"is about the {KNOWN[measure].label}, which these rules of {self.title} do not have."
        if (seat := re.match(r"(?i)seat[ _]?(\d{1,9})", subject)) and not 0 < int(seat[1]) <= self.seats:
            return f"is about seat {seat[1]}, but the seats at the smallest table are 1 to {self.seats}."
        known = [*(alias for alias, name in ALIASES.items() if name in self.measures), *self.measures, *self._own]
        hint = suggest(subject, [*known, *self.players, *([EVERYONE] if self.players else [])])
        if self.players:
            return f"names no measure, and none of the players {join_words(self.players)}. {hint}"
        naming = "For a player's chance, seat several: --strategy Mum=expert --strategy Ann=casual."
        return f"names no measure. {hint} {naming}"


def _texts(want: object, players: Sequence[str]) -> list[str]:
    """Return the text of each goal in a string, a list, or a dict such as `{"fair": True, "minutes": (5, 15)}`."""
    if isinstance(want, Mapping):
        want = [_as_text(name, value) for name, value in want.items()]
    items = list(want) if isinstance(want, Iterable) and not isinstance(want, str) else [want]
    texts: list[str] = []
    for item in items or [want]:
        if not isinstance(item, str) or not item.strip(" ,;") or len(item) > _MAX_LENGTH:
            raise InputError(f"A goal is a short text such as fair, minutes=5..15 or wait<3, not {quoted(item)[:80]}.")
        text = " ".join(normalize("NFC", item).split()).strip(_QUOTES)  # cmd.exe passes single quotes on
        whole = any(re.search(_GOAL_SEPARATOR, name) and name.lower() in text.lower() for name in players)
        texts += [text] if whole else filter(None, re.split(_GOAL_SEPARATOR, text))
    return texts


def _as_text(name: object, value: object) -> str:
    if isinstance(value, list | tuple):
        value = "..".join("" if end is None else str(end) for end in value)
    return f"{name}{'' if re.match('[<>=≤≥]', format_value(value).strip()) else '='}{format_value(value)}"


def _parsed(text: str, players: Sequence[str], own: Iterable[str] = ()) -> tuple[str, list[Limit]]:
    """Return a goal's subject and its limits. A range is still one limit, with the sign `=`."""
    for name in sorted(own, key=len, reverse=True):  # a user's name may hold words or signs that mean something here
        if text.startswith(name) and re.match(r"\s*[<>=]", _with_signs(rest := text.removeprefix(name))):
            return name, _parsed(f"measure{rest}", ())[1]
    typed, text = text, _with_signs(text)
    if not any(re.match(rf"{re.escape(name)}\s*[\s<>=:][=\s]*[.\d]", text, re.IGNORECASE) for name in players):
        text = _subject_first(text, typed)
    match = re.fullmatch(rf"({_AMOUNT}){_ORDER}([^<>]+?)(?:{_ORDER}({_AMOUNT}))?", text)
    if match and not re.match(_AMOUNT, match[3]):
        return match[3], [(_MIRRORED[match[2]], match[1]), *([(match[4], match[5])] if match[4] else [])]
    if match := re.fullmatch(rf"([^<>]+?){_ORDER}([^<>=]*)", text):
        return match[1], [(match[2], match[3])]
    if match := re.fullmatch(r"([^<>]+?)\s*=\s*([^<>=]*)", text) or re.fullmatch(r"(\D[^<>]*?)[:\s]+([\d.].*)", text):
        return match[1], [("=", match[2])]
    if re.search("[<>=]", text):
        raise InputError(f"The goal {quoted(text)} needs a form such as wait<3, Ann>=20% or minutes=5..15.")
    return text, []


def _with_signs(text: str) -> str:
    """Replace words such as "at most" and "half an hour" by signs and numbers."""
    for words, figures in _SPELT_OUT.items():
        text = re.sub(words, figures, text, flags=re.IGNORECASE)
    for sign, words in _OR_BEYOND.items():
        text = re.sub(rf"(?<!\S)([.\d][^<>=]*) (?:{words})$", rf"{sign}\1", text, flags=re.IGNORECASE)
    for sign, spellings in _SIGNS.items():
        text = re.sub(spellings, sign, text, flags=re.IGNORECASE)
    return text


def _subject_first(text: str, typed: str) -> str:
    """Rewrite `<5% draws` as `draws<5%`. A goal with no subject, such as `<10 minutes`, is about a game's length."""
    if not (match := re.fullmatch(rf"{_A_GAME}(?:([<>]?=|[<>])\s*)?([.\d][^<>=]*)", text, re.IGNORECASE)):
        return text
    sign, amount = match[1] or "=", match[2].lower().removesuffix(" long")
    for unit in ("minutes", "turns"):
        if re.search(rf"\dk?\s*(?:{'|'.join(_UNITS[unit])})\.?$", amount):
            return f"{unit}{sign}{amount}"
    if share := re.fullmatch(r"(.*(?:%|percent|minutes?|seconds?|points?))\s+(?:of )?(?:games )?(\D+)", amount):
        return f"{share[2]}{sign}{share[1]}"
    raise InputError(
        f'The goal {quoted(typed)} does not say what it limits. Write it as in "under 10 minutes" or wait<3.'
    )


def _says_fair(limits: Sequence[Limit]) -> bool:
    return len(limits) == 1 and limits[0][0] == "=" and limits[0][1].lower() in (FAIR, *parsing.YES)


def _goal(text: str, name: str, measure: str, limits: Sequence[Limit], player: str = "") -> Goal:
    """Return the goal that these limits put on a measure, or raise `InputError` if it is malformed or impossible."""
    unit, goal, is_own = described(measure)[1], f"The goal {quoted(text)}", measure.startswith(MEASURE_PREFIX)
    mark = "%" if unit == "%" else ""
    if not any(amount for _, amount in limits):
        raise InputError(
            f'{goal} needs a limit, as in "{name}<5{mark}", "{name}>=5{mark}" or {name}=5..15{mark}. Put a goal with < '
            "or > in quotes, or the shell takes the rest for a file."
        )
    if limits[0][0] == "=":
        ends = re.split(_RANGE_SEPARATOR, limits[0][1].lower(), maxsplit=1)
        limits = [(sign, end) for sign, end in ((">=", ends[0]), ("<=", ends[-1])) if end] or [(">=", limits[0][1])]
    amounts = _amounts(goal, [end for _, end in limits], MEASURE_PREFIX if is_own else unit)
    values = dict(zip((sign for sign, _ in limits), amounts, strict=True))
    if len({sign[0] for sign in values}) < len(limits):
        raise InputError(f"{goal} has two limits on one side. Write it as in 5<{name}<15.")
    low, high = values.get(">", values.get(">=", -inf)), values.get("<", values.get("<=", inf))
    parsed = Goal(_canonical_text(name, values, unit), measure, low, high, ">" in values, "<" in values, player)
    lowest = -inf if is_own else -1 if unit == "points" and measure not in ("seat_lead", LAST_LEAD) else 0
    highest = 1 if unit in ("%", "points") else inf
    if low > high:
        raise InputError(f"{goal} must go from a lower value to a higher one.")
    if parsed.too_high(lowest) or parsed.too_low(highest) or (measure == "seat_lead" and (high == 0 or low == 1)):
        raise InputError(f"{goal} can never be met.")
    if low == high and not (parsed.by_count and parsed.holds(low)):
        raise InputError(
            f"{goal} asks for an exact figure, which games cannot show. Give a range, as in {name}=LOW..HIGH, or a "
            f'limit, as in "{name}<={limits[0][1]}".'
        )
    return parsed


def _amounts(goal: str, ends: Sequence[str], unit: str) -> list[float]:
    """Return the limits as numbers in the measure's own unit. A unit typed after the last serves for both."""
    numbers, sizes = [], []
    for end in ends:
        number, size = end.strip().lower(), None
        for spelling, factor in _UNITS.get(unit, {}).items():
            if match := re.fullmatch(rf"(.*\dk?)\s*(?:{spelling})\.?", number):
                number, size = match[1], factor
        with parsing.parse_context(f"In t{goal[1:]}, a limit", end, f"a number{_UNIT_HINTS.get(unit, '')}"):
            numbers.append(parsing.parse_float(number, {"k": 3}))
        sizes.append(size)
    shares = unit in ("%", "points")
    if shares and not any(sizes) and max(map(abs, numbers)) <= 1 and (part := next((n for n in numbers if n % 1), 0)):
        mark = "%" if unit == "%" else " points"
        raise InputError(
            f"{goal} is ambiguous: {part:g} may be a fraction or {part:g}{mark}. Write {100 * part:g}{mark} or "
            f"{part:g}{mark}."
        )
    default_size = sizes[-1] or (0.01 if shares else 1)
    return [round(number * (size or default_size), 9) for number, size in zip(numbers, sizes, strict=True)]


_UNIT_HINTS = {"%": ", in percent", "points": " of points", "minutes": " of minutes, or as 90s", "turns": " of turns"}


def _canonical_text(name: str, values: Mapping[str, float], unit: str) -> str:
    """Return the one way to write a goal, which parses back to the same goal."""

    def amount(value: float) -> str:
        if unit not in ("%", "points"):
            return f"{value:.10g}"
        return f"{100 * value:.10g}{'%' if unit == '%' else ' points' if 0 < abs(value) < 0.01 else ''}"

    (sign, first), *rest = sorted(values.items(), reverse=True)  # > before <
    if not rest:
        return f"{name}{sign}{amount(first)}"
    if values.keys() == {">=", "<="}:
        return f"{name}={amount(first)}" + (f"..{amount(rest[0][1])}" if rest[0][1] != first else "")
    return f"{amount(first)}{_MIRRORED[sign]}{name}{rest[0][0]}{amount(rest[0][1])}"
