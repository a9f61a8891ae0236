"""Puts one of a game's or a rule's own choices to a person, in `play`."""

from bluffsim.sim.engine.choices.question import ChoiceQuestion, label
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.prompts import Prompter, matching_choices
from bluffsim.sim.util.text import quoted

TIP = "Type one of the options that are shown. The start of a word is enough."
HELP: dict[str, str] = {}
_SHORTEST_RUN = 4  # of neighbouring numbers, to be shown by their ends


def ask_person(question: ChoiceQuestion, person: Prompter) -> None:
    """Set the question's `place`. A lone option needs no asking."""
    places: dict[str, int] = {}
    for place, option in enumerate(question.options):
        places.setdefault(label(option), place)
    shown = "/".join(_in_runs(list(places)))

    def understand(typed: str) -> int:
        if len(found := matching_choices(typed.replace("_", " "), places)) == 1:
            return places[found[0]]
        slip = f"{quoted(typed)} will not do. " if typed else ""
        raise InputError(f"{slip}Type one of: {shown.replace('/', ', ')}.")

    prompt = f"{question.name.replace('_', ' ').capitalize()}? [{shown}]"
    question.place = 0 if len(places) == 1 else person.ask_text(prompt, understand)


def _in_runs(labels: list[str]) -> list[str]:
    """Shorten `1, 2, 3, 4` to `1 to 4`."""
    runs: list[list[str]] = []
    for text in labels:
        if runs and text.isdigit() and runs[-1][-1] == str(int(text) - 1):
            runs[-1].append(text)
        else:
            runs.append([text])
    return [text for run in runs for text in ([f"{run[0]} to {run[-1]}"] if len(run) >= _SHORTEST_RUN else run)]
