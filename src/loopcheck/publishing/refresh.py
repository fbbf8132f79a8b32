"""`make refresh`: renew the outputs kept in the repository, in the notebooks and the README."""

import re
import tempfile
from pathlib import Path

from loopcheck.home import book_root
from loopcheck.notebooks.execute import execute
from loopcheck.notebooks.recording import OUTPUTS
from loopcheck.notebooks.stored import store
from loopcheck.outputs.files import write_file
from loopcheck.publishing.causes import causes_markdown
from loopcheck.publishing.regenerate import regenerate
from loopcheck.publishing.scoreboard import scoreboard_markdown

_SCOREBOARD = re.compile(r"(?<=<!-- scoreboard -->\n).*?(?=\n<!-- /scoreboard -->)", re.DOTALL)
_PICTURE = re.compile(r"book/_static/readme/(\w+/[\w-]+)\.png")


def refresh(root: Path) -> None:
    """Store fresh outputs in every notebook, and give the README the current causes, counts and picture."""
    results = regenerate(root, root / "_build")
    for name, run in results.pages.items():
        store(results.executed(run), root / "notebooks" / f"{name}.ipynb")
    for report in sorted(root.glob("notebooks/reports/*.ipynb")):
        with tempfile.TemporaryDirectory() as scratch:
            execute(report, {}, Path(scratch))
            store(Path(scratch) / report.name, report)
    text = (root / "README.md").read_text(encoding="utf-8")
    parts = (
        causes_markdown(results.papers, results.causes),
        scoreboard_markdown(results.papers, results.ledger),
    )
    table = "\n\n".join(parts).strip()
    write_file(root / "README.md", _SCOREBOARD.sub(lambda _: table, text))
    for picture in _PICTURE.finditer(text):
        folder = results.folder(results.outputs[picture[1]][0]) / OUTPUTS
        write_file(root / picture[0], (folder / Path(picture[0]).name).read_bytes())


if __name__ == "__main__":
    refresh(book_root())
