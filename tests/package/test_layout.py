"""The shape of the source."""

import ast

import networkx as nx


def imports(node):
    """Yield the dotted names that a module imports when it runs, also inside its functions."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{each.name}" for each in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_no_modules_import_each_other_in_a_circle(checkout):
    source = checkout / "src"
    files = {".".join(file.relative_to(source).with_suffix("").parts): file for file in source.rglob("*.py")}
    graph = nx.DiGraph()
    for module, file in files.items():
        for name in imports(ast.parse(file.read_text("utf-8"))):
            graph.add_edges_from((module, each) for each in (name, name.rpartition(".")[0]) if each in files)
    assert graph.number_of_edges() > len(files)
    assert [sorted(group) for group in nx.strongly_connected_components(graph) if len(group) > 1] == []


def test_every_text_read_or_written_names_its_encoding(checkout):
    """Ruff sees this only where it can tell that the object is a path."""
    unnamed = []
    for file in (file for part in ("src", "tests", "benchmarks") for file in (checkout / part).rglob("*.py")):
        for call in (each for each in ast.walk(ast.parse(file.read_bytes())) if isinstance(each, ast.Call)):
            keys, method = {each.arg for each in call.keywords}, getattr(call.func, "attr", "")
            if (method, len(call.args)) in (("read_text", 0), ("write_text", 1)) and "encoding" not in keys:
                unnamed.append(f"{file.name}:{call.lineno}")
    assert unnamed == []
