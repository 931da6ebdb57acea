"""The `gicsolve` command: finds the subcommands, and turns errors into one message and an exit status."""

from __future__ import annotations

import errno
import gc
import os
import signal
import sys
import warnings
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module
from typing import Any, NoReturn

import click

from gicsolve import __version__
from gicsolve._model.errors import InputError, UnsupportedError
from gicsolve._model.limits import out_of_memory
from gicsolve._model.spelling import on_command_line

from . import commands
from .output import BAD_INPUT, FAULT, INTERRUPTED, READER_LEFT, note, silence

# Each command is the module of that name in `commands/`.
COMMANDS = {
    "For everyone": ("solve", "check", "export"),
    "For a table of candidates and tests": ("describe", "play", "apply"),
    "For theorists": ("families", "report", "gic", "measure", "pac", "learn"),
    "For research on many classes, or under noise": ("sweep", "hunt", "verify", "simulate", "lower"),
}
_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


class Commands(click.Group):
    """The subcommands, each of which is imported only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands by who needs them, each with its first line in full, where click would cut it short."""
        for heading, names in COMMANDS.items():
            found = {name: self.get_command(ctx, name) for name in names}
            rows = [(name.ljust(8), each.get_short_help_str(limit=200)) for name, each in found.items() if each]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which here means that a check failed
            silence(sys.stdout, sys.stderr)
            return READER_LEFT

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            if not ctx.resilient_parsing and (near := get_close_matches(cmd_name, self.list_commands(ctx), n=1)):
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {near[0]!r}?")
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="gicsolve")
def cli() -> None:
    """The exact cost of finding an unknown concept by asking priced questions.

    \b
    gicsolve report intervals:n=12,k=4     a class: its cost, bounds and measures
    gicsolve solve table.csv -o key.html   a table: its cheapest key, as a page
    """


def run(arguments: list[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    spelling = on_command_line.set(True)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            return int(cli.main(arguments, prog_name="gicsolve", standalone_mode=False) or 0)
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        return BAD_INPUT
    except (InputError, UnsupportedError) as error:
        note(f"error: {error}")
        return BAD_INPUT
    except MemoryError:
        note(f"error: {out_of_memory()}")
        return BAD_INPUT
    except OSError as error:  # files have their own messages, so one that cannot be written is standard output
        unwritable = error.errno in _UNWRITABLE and error.filename is None
        if unwritable:
            silence(sys.stdout)
        note(f"error: standard output: cannot write it: {error.strerror}" if unwritable else f"error: {error}")
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        note("interrupted")
        return INTERRUPTED
    except Exception:
        sys.excepthook(*sys.exc_info())  # prints the traceback
        note("error: this is a fault in gicsolve; please report it with the command and the input")
        return FAULT
    finally:
        on_command_line.reset(spelling)


def main() -> NoReturn:
    """Set up the process, run its command line, and exit."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # the shell has closed it
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(200_000)  # a large strategy is many small objects, and took a tenth longer at the default
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as Ctrl-C, so that no file is left half written
    # NumPy would start a thread for each core as it loads, which is slow and would ignore --threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run()
    gc.freeze()  # Python need not look for garbage among objects that end with the process
    sys.exit(status)
