from __future__ import annotations

import os
from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import table_options
from gicsolve._cli.options import goal_options, run_options
from gicsolve._cli.output import EXIT_STATUS, FAILED_CHECK, PROVED, note, print_json
from gicsolve._cli.running import call
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._text.terminal import plain

_EXIT_STATUS = EXIT_STATUS | {"verified": PROVED, "rejected": FAILED_CHECK}


@click.command("check", cls=GroupedCommand)
@goal_options
@run_options
@click.argument("source", metavar="INSTANCE")
@table_options
@click.argument("proof")
def command(source: str, proof: str, reading: Reading, as_json: bool, **options: Any) -> int:
    """Verify a proof, a strategy or a result, with no solver.

    PROOF is a file from --proof, a strategy in JSON, the --json output of solve, gic or measure, or a procedure: a
    table with the columns step, test, answer and then. A saved file says how its table was read, and a proof or a
    result names its goal, so they need no options. The exit status is 0 only if the file is verified.
    """
    from gicsolve._io.families.catalogue import is_family  # not for --help, as it loads NumPy

    if is_family(proof) and not os.path.exists(proof):
        raise InputError("this names an instance, which comes first: gicsolve check INSTANCE PROOF", place=proof)
    verdict = call(gicsolve.check, source, proof, **options, **reading)
    for line in verdict.notes or ():
        note(line)
    if as_json:
        print_json(verdict.to_json())
    else:
        click.echo(str(verdict))
        for end in verdict.unfinished or ():
            click.echo(plain(f"  step {end['step']}, answer {end['answer']}, leaves: {', '.join(end['concepts'])}"))
    return _EXIT_STATUS[verdict.status]
