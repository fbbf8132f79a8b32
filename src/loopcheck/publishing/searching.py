"""Send a search for a term to the section that explains it, ahead of all that only mention it."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx import addnodes

_TERM = re.compile(r"[^\W\d]+([ -][^\W\d]+){0,2}")


def _terms(tree: nodes.Node) -> Iterator[tuple[str, nodes.Element]]:
    """A page explains the terms that it sets in bold, and the options that start a table's rows."""
    for bold in tree.findall(nodes.strong):
        if _TERM.fullmatch(term := " ".join(bold.astext().split())):
            yield term.lower(), bold
    for row in tree.findall(nodes.row):
        for option in re.findall(r"--([a-z-]+)", row[0].astext()):
            yield option.replace("-", " "), row


def index_terms(_app: Any, tree: nodes.document) -> None:
    """Make each such term a main entry of Sphinx's index, which its search ranks first."""
    anchors: dict[str, str] = {}
    for term, node in _terms(tree):
        while node.parent and not isinstance(node, nodes.section | nodes.field):
            node = node.parent
        if isinstance(node, nodes.section):  # a field is a function's argument
            anchors.setdefault(term, node["ids"][0])
    tree += addnodes.index(entries=[("single", term, at, "main", None) for term, at in anchors.items()])
