"""What the manual shows keeps working. public_surface.txt has a line for each such name, option and key.

`python -m tests.test_public_surface TOPIC` prints all that a topic has. Copy a line once the manual shows it.
"""

import dataclasses
import inspect
import json
import re
import sys
from importlib import import_module
from pathlib import Path
from unittest import mock

import click
import pandas as pd
import pytest
from click.testing import CliRunner

import bluffsim
from bluffsim.analyses.tuning import exploit
from bluffsim.commands import COMMANDS, cli
from bluffsim.commands.common.options import _one_variant
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.reading import EXPLOITER, roster

SNAPSHOT = Path(__file__).with_name("public_surface.txt")
OPERATORS = {f"__{name}__" for name in ("add", "and", "bool", "contains", "getitem", "iter", "len", "or", "sub")}
NOT_OPENED = {"checkpoint", "findings", "ranges", "rules", "shown", "values", "vary"}  # keys within are data

DUEL = {"variant": "number-bluff", "players": 2, "settings": {"lives": 1}, "seed": 1}
TINY = {"variant": "number-bluff", "seed": 1}
ROWS = {"strategy": "simple", "games": 20, "players": 3, "seed": 1, "rows": True, "decisions": 1}
CREDULOUS = "simple:doubt=0,doubt_last=0,doubt_proven=0"  # a search is sure to find something against it
RESULTS = {
    "run": lambda: bluffsim.run("multi-card", **ROWS),
    "run-donut": lambda: bluffsim.run("number-bluff", **ROWS),
    "compare": lambda: bluffsim.compare("simple", "random", games=100, **TINY),
    "sweep": lambda: bluffsim.sweep(vary={"lives": [1, 2]}, strategy="simple", games=100, **TINY),
    "sweep-want": lambda: bluffsim.sweep(vary={"lives": [1, 2]}, want="turns>1", games=100, **TINY),
    "report": lambda: bluffsim.report(["number-bluff", "judge"], players=3, games=100, exploit=True, seed=1),
    "learn": lambda: bluffsim.learn(games=1, **DUEL),
    "solve": lambda: bluffsim.solve(**DUEL),
    "tune": lambda: bluffsim.tune("simple", against="random", games=2000, **TINY),
    "exploit": lambda: bluffsim.exploit(CREDULOUS, variant="multi-card", games=20_000, seed=1),
    "exploit-exact": lambda: bluffsim.exploit("simple", **DUEL),
    "explain": lambda: bluffsim.explain("truthful", games=1000, **TINY),
    "advise": lambda: bluffsim.advise(card=3, claim=7, strategy="simple", **TINY),
    "profile": lambda: bluffsim.profile("simple", **TINY),
    "replay": lambda: bluffsim.replay(strategy="simple", **TINY),
}


def arguments(name, function):
    yield f"{name}()"
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(given, 1):
        bare = each.replace(annotation=each.empty)
        yield f"{name}({bare})" + (f" at {place}" if each.kind < each.VAR_POSITIONAL else "")


def members(name, cls):
    """Those that bluffsim defines, not Python or a library."""
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    ours = [base for base in reversed(cls.__mro__) if base.__module__.startswith("bluffsim")]
    for key, member in (dict.fromkeys(fields) | {k: v for base in ours for k, v in vars(base).items()}).items():
        if key.startswith("_"):
            yield from [f"{name}.{key}"] if key in OPERATORS else []
        else:
            yield from arguments(f"{name}.{key}", member) if inspect.isfunction(member) else [f"{name}.{key}"]


def module_promises(module):
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.isfunction(function := getattr(thing, "py_func", thing)):
            yield from arguments(name, function)
        elif inspect.isclass(thing):
            yield f"{name} is a {thing.__base__.__name__}" if issubclass(thing, BaseException) else name
            yield from members(name, thing)
            if name in ("Strategy", "Between"):  # users make these themselves
                yield from arguments(name, thing)
        else:
            yield f"{name} = {thing}" if type(thing) is int else name


def command_promises():
    for name, command in [("bluffsim", cli), *((name, cli.get_command(None, name)) for name in COMMANDS)]:
        yield name
        for option in command.params:
            spelt = " ".join(option.opts) if isinstance(option, click.Option) else option.name.upper()
            value = isinstance(option, click.Option) and not option.is_flag
            repeats = (option.multiple and option.callback is not _one_variant) or option.nargs < 0
            usual = option.default[0] if isinstance(option.default, list) else option.default
            default = f" = {usual}" if isinstance(usual, str) else ""
            yield f"{name} {spelt}{' VALUE' * value}{' ...' * repeats}{default}"
            yield from (f"{name} {spelt} {choice}" for choice in getattr(option.type, "choices", ()))


def game_promises(game):
    rules = ruleset(next(iter(game.variants)))
    yield from (f"variant {name}" for name in game.variants)
    yield from (f"setting {setting.name} = {setting.default}" for setting in game.rules.settings())
    yield from (f"decision {decision.name}" for decision in GameKernels.of(game).decisions)
    for name in (*roster(game), EXPLOITER):
        yield f"strategy {name}"
        yield from (f"strategy {name}:{parameter}" for parameter in load(name, rules).parameters)


def json_keys(data, path="json "):
    if isinstance(data, list):
        for item in data:
            yield from json_keys(item, f"{path.removesuffix('.')}[].")
    elif isinstance(data, dict):
        for key, value in data.items():
            yield path + key
            if key not in NOT_OPENED and (isinstance(value, list) or key not in ("parameters", "settings")):
                yield from json_keys(value, f"{path}{key}.")


def result_promises(result):
    data = json.loads(result.to_json())
    assert {"format", "version", "command", "variant", "rules", "assumptions", "seed", "warnings"} <= data.keys()
    yield from json_keys(data)
    yield from (f"csv {column}" for column in result.to_frame())
    if data["command"] == "sweep":
        yield from (f"measure {measure}" for measure in result.to_frame().get("measure", ()))
    for name, thing in vars(result).items():
        if not name.startswith("_"):
            yield f".{name}"
            columns = thing if isinstance(thing, pd.DataFrame) and name != "matrix" else getattr(thing, "_fields", ())
            yield from (f".{name}.{re.sub(r'_[0-9]+', '_N', column)}" for column in columns)


def listing_promises(command):
    return json_keys(json.loads(CliRunner().invoke(cli, [command, "--format", "json"]).stdout))


def environment_promises():
    from pettingzoo import AECEnv

    from bluffsim import rl

    yield from module_promises(rl)
    yield from (f"env().{name}" for name in vars(rl.env()).keys() - vars(AECEnv()).keys() if name[0] != "_")
    yield from (f"vector_env().{name}" for name in dir(rl.vector_env(num_envs=1)) if name[0] != "_")
    yield from arguments("Policy", rl.Policy)
    for variant in ("classic", "number-bluff"):  # trained policies depend on these
        env = rl.vector_env(variant, num_envs=1)
        yield from (f"vector_env({variant}) action {place} is {name}" for place, name in enumerate(env.action_names))
        yield from (f"vector_env({variant}) {name} is {at.start}:{at.stop}" for name, at in env.fields.items())


def module_topic(name):
    return lambda: module_promises(import_module(name))


TOPICS = {
    **{name: module_topic(name) for name in ("bluffsim", "bluffsim.cheat", "bluffsim.donut", "bluffsim.game")},
    "bluffsim.rl": environment_promises,
    "commands": command_promises,
    **{f"game-{name}": lambda game=game: game_promises(game) for name, game in games().items()},
    **{f"result-{name}": lambda make=make: result_promises(make()) for name, make in RESULTS.items()},
    **{f"result-{name}": lambda name=name: listing_promises(name) for name in ("variants", "strategies")},
}


def promised():
    lines = [line.split(": ", 1) for line in SNAPSHOT.read_text(encoding="utf-8").splitlines()]
    topics = dict.fromkeys(topic for topic, _ in lines)
    return {topic: {promise for owner, promise in lines if owner == topic} for topic in topics}


def present(topic):
    with mock.patch.object(exploit, "roster", lambda game: ["random", "simple", "regular"]):  # fewer to compile
        return set(TOPICS[topic]())


@pytest.mark.parametrize("topic", promised())
def test_what_the_manual_shows_is_still_there(topic):
    if gone := sorted(promised()[topic] - present(topic)):
        pytest.fail("Users rely on these, and they are gone or changed:\n" + "\n".join(gone))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(name):
    assert f"  bluffsim {name}" in cli.get_command(None, name).help.partition("Examples:")[2]


if __name__ == "__main__":
    print(*(f"{sys.argv[1]}: {promise}" for promise in sorted(present(sys.argv[1]))), sep="\n")
