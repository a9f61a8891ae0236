"""A shared option is declared once, and still behaves as if each function and command spelt it out."""

import inspect
import re

import pytest

import bluffsim
from bluffsim.api.common.options import PlayOptions, option_of
from bluffsim.commands import cli

PLAYING = ["run", "compare", "sweep", "report", "tune", "exploit", "explain"]


@pytest.mark.parametrize("name", [*PLAYING, "solve", "replay"])
def test_every_argument_is_documented_once(name):
    function = getattr(bluffsim, name)
    documented = re.findall(r"^    (\w+): ", inspect.getdoc(function).partition("Args:\n")[2], re.M)
    assert sorted(documented) == sorted(inspect.signature(function).parameters)


@pytest.mark.parametrize("name", PLAYING)
def test_a_flag_and_its_keyword_have_the_same_help(name):
    flags = {flag.name: flag for flag in cli.get_command(None, name).params}
    doc = " ".join(getattr(bluffsim, name).__doc__.split())
    for keyword in PlayOptions.__annotations__.keys() - {"progress"}:
        assert flags[keyword].help == option_of(PlayOptions.__annotations__[keyword]).help
        assert f"{keyword}: {flags[keyword].help}" in doc


@pytest.mark.parametrize(
    ("name", "keyword"), [("run", "sed"), ("run", "options"), ("solve", "resume"), ("compare", "strategies")]
)
def test_a_keyword_that_the_function_lacks_is_a_type_error(name, keyword):
    with pytest.raises(TypeError, match=rf"{name}\(\) got an unexpected keyword argument '{keyword}'"):
        getattr(bluffsim, name)(**{keyword: 1})
