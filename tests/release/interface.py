"""The public names, signatures, commands and flags of the installed package, as plain data.

`python tests/release/interface.py > tests/release/VERSION.json` pins a release.
"""

import inspect
import json

import click

import magicenum as me
from magicenum.cli.main import magicenum as command_line


def parameters(function):
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def describe(thing):
    if isinstance(thing, type) and issubclass(thing, Exception):
        return {"bases": [base.__name__ for base in thing.__mro__]}
    return {"parameters": parameters(thing)}


def results():
    """One of each kind of object that the public functions return."""
    square = me.make(3)
    profile = me.profile(3, engine="table")
    return {
        "Problem": me.Problem(3),
        "check": me.check(square),
        "check of several": me.check(square[None]),
        "check_steps": me.check_steps(5),
        "estimate": me.estimate(3, samples=200, seed=0),
        "formulas": me.formulas(3),
        "formulas, unsolved": me.formulas(3, system=True),
        "profile": profile,
        "profile's order": profile[0],
        "profile's level": profile[0].levels[0],
        "split": me.split(square),
    }


def flags(command):
    return {
        spelling if isinstance(each, click.Option) else f"argument {place}": {
            "takes_value": not getattr(each, "is_flag", False),
            "repeats": each.multiple or each.nargs < 0,
            "required": each.required,
        }
        for place, each in enumerate(command.params)
        for spelling in (*each.opts, *each.secondary_opts)
    }


def interface():
    context = click.Context(command_line)
    return {
        "names": {name: describe(getattr(me, name)) for name in me.__all__},
        "attributes": {kind: [name for name in dir(result) if name[0] != "_"] for kind, result in results().items()},
        "commands": {
            name: flags(command_line.get_command(context, name)) for name in command_line.list_commands(context)
        },
    }


if __name__ == "__main__":
    lines = [
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        + "\n }"
        for part, entries in interface().items()
    ]
    print("{\n" + ",\n".join(lines) + "\n}")
