"""What users' programs may rely on. `public.txt` pins it: add lines, and never change or remove one.

`python tests/package/test_public.py` prints the present surface.
"""

import dataclasses
import importlib
import inspect
import json
import re
from functools import cached_property
from pathlib import Path

from click.testing import CliRunner

from loopcheck.cli import COMMANDS, main
from loopcheck.examples import COMMAND, MAIN, example

MANUAL = Path(__file__).parents[2] / "book" / "manual"
PAGES = [MANUAL / "api.md", *sorted(MANUAL.glob("api/*.md"))]
MODULES = {  # each with the members of its classes that the reference leaves out
    name: re.findall(r"\w+", hidden)
    for page in PAGES
    for name, hidden in re.findall(
        r"automodule:: (\S+)\n.*\n(?:.*:exclude-members:(.*))?", page.read_text("utf-8")
    )
}


def arguments(name, function):
    """A line for each argument, so that adding an optional one changes no line."""
    yield f"{name}()"
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters):
        place = position if each.kind is each.POSITIONAL_OR_KEYWORD else each.kind.description
        optional = "" if each.default is each.empty else "?"
        yield f"{name}({place}: {each.name}{optional})"


def members(name, cls):
    yield name
    if dataclasses.is_dataclass(cls):
        yield from (f"{name}.{each.name}" for each in dataclasses.fields(cls) if each.name[0] != "_")
    for key, value in vars(cls).items():
        if key[0] != "_" and inspect.isfunction(value):
            yield from arguments(f"{name}.{key}", value)
        elif key[0] != "_" and isinstance(value, property | cached_property):
            yield f"{name}.{key}"


def exported():
    for module in map(importlib.import_module, MODULES):
        yield from ((f"{module.__name__}.{key}", getattr(module, key)) for key in module.__all__)


def surface():
    for name, value in exported():
        if inspect.isclass(value):
            hidden = MODULES[name.rpartition(".")[0]]
            yield from (
                line
                for line in members(name, value)
                if re.match(r"\.?(\w*)", line[len(name) :])[1] not in hidden
            )
        else:
            yield from arguments(name, value) if callable(value) else [name]
    for name in COMMANDS:
        yield from (f"{name} {word}" for each in main.get_command(None, name).params for word in each.opts)
    for kind in MAIN.keys() - {"sweep", "stages"}:
        printed = CliRunner().invoke(main, [COMMAND.get(kind, kind), str(example(kind)), "--json"]).stdout
        yield from (f"{kind} --json: {key}" for key in json.loads(printed))


def test_the_public_surface_is_the_pinned_one():
    pinned, present = (
        set(Path(__file__).with_name("public.txt").read_text(encoding="utf-8").splitlines()),
        set(surface()),
    )
    assert sorted(pinned - present) == [], "this breaks programs written against a release"
    assert sorted(present - pinned) == [], "make these private, or pin them"


def test_every_public_function_and_class_has_a_docstring():
    assert [name for name, value in exported() if callable(value) and not value.__doc__] == []


if __name__ == "__main__":
    print("\n".join(sorted(set(surface()))))
