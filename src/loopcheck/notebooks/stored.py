"""The executed notebooks that are kept in the repository."""

from pathlib import Path

import nbformat

from loopcheck.notebooks.execute import read_notebook
from loopcheck.outputs.files import write_file


def store(executed: Path, target: Path) -> None:
    """Write an executed notebook without the times, paths and versions that differ between runs."""
    notebook = read_notebook(executed)
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
    }
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
    write_file(target, nbformat.writes(nbformat.from_dict(notebook)) + "\n")
