"""The command line: `main` is the `bluffsim` program, and each command has a module here. Start with `run.py`.

A command's module imports nothing heavy at the top, so that `--help` answers at once.
"""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from bluffsim.commands.common import streams
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.util.text import printable, quoted, suggest
from bluffsim.sim.version import VERSION

FAILED, WRONG_INPUT, INTERRUPTED = 1, 2, 130

# In the order of `--help`. Each is the module of that name, and its `command`.
COMMANDS = [
    "run",
    "show",
    "compare",
    "report",
    "sweep",
    "learn",
    "solve",
    "tune",
    "exploit",
    "explain",
    "profile",
    "replay",
    "play",
    "advise",
    "new",
    "variants",
    "strategies",
]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"bluffsim.commands.{cmd_name}").command
            return command
        if ctx.resilient_parsing:
            return None
        raise click.UsageError(f"There is no command {quoted(cmd_name)}. {suggest(cmd_name, COMMANDS)}")

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and turn any expected failure into one message and an exit status."""
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            _fail(ctx, _with_advice(error), WRONG_INPUT)
        except InputError as error:
            _fail(ctx, str(error), WRONG_INPUT)
        except RunError as error:
            _fail(ctx, str(error), FAILED)
        except KeyboardInterrupt as stop:
            click.echo(f"\n{str(stop) or 'Interrupted.'}", err=True)
            ctx.exit(INTERRUPTED)


def _with_advice(error: click.UsageError) -> str:
    message = error.format_message()
    if error.ctx is None or not message.startswith("Got unexpected extra argument"):
        return message
    flags = [flag for param in error.ctx.command.params for flag in param.opts if flag in ("--variant", "--strategy")]
    advice = f"Each name needs its own {' or '.join(flags)} before it. " if flags else ""
    return f"{message}. {advice}See `{error.ctx.command_path} --help`."


def _fail(ctx: click.Context, message: str, status: int) -> None:
    click.echo(f"Error: {printable(message)}", err=True)
    ctx.exit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="bluffsim", message="%(prog)s %(version)s")
def cli() -> None:
    """Simulate bluffing card games, to measure their fairness and length and to compare strategies.

    A variant is a set of rules, and a strategy is a way of playing. `bluffsim COMMAND --help` explains each command.

    \b
    Examples:
      bluffsim run --variant multi-card
      bluffsim run --variant animal-bluff+judge --players 5
      bluffsim compare --variant multi-card
      bluffsim report --variant classic --variant passing --out report
    """


def main() -> None:
    streams.take_over()
    status: object = 0
    try:
        cli(prog_name="bluffsim")
    except SystemExit as stop:
        status = stop.code
    if failure := streams.stdout_failure():
        if not status and failure.errno not in streams.READER_LEFT:
            click.echo(f"Error: The output could not be printed: {failure.strerror}.", err=True)
        status = status or FAILED
    if status in (FAILED, INTERRUPTED):
        # A strategy may still be looping in a thread, and would crash when Python frees its code.
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()  # or Python searches all of numba and pandas for garbage on its way out
    raise SystemExit(status)
