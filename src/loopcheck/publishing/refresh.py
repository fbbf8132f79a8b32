"""`make refresh`: renew the outputs kept in the repository, in the notebooks and the README."""

import re
import shutil
import tempfile
from pathlib import Path

from loopcheck.home import book_root
from loopcheck.notebooks.execute import execute
from loopcheck.notebooks.recording import OUTPUTS
from loopcheck.notebooks.stored import store
from loopcheck.publishing.regenerate import regenerate
from loopcheck.publishing.scoreboard import scoreboard_markdown

_SCOREBOARD = re.compile(r"(?<=<!-- scoreboard -->\n).*?(?=\n<!-- /scoreboard -->)", re.DOTALL)
_PICTURE = re.compile(r"book/_static/readme/(\w+/[\w-]+)\.png")


def refresh(root: Path) -> None:
    """Store fresh outputs in every notebook, and give the README the current scoreboard and picture."""
    results = regenerate(root, root / "_build")
    for name, run in results.pages.items():
        store(results.executed(run), root / "notebooks" / f"{name}.ipynb")
    for report in sorted(root.glob("notebooks/reports/*.ipynb")):
        with tempfile.TemporaryDirectory() as scratch:
            execute(report, {}, Path(scratch))
            store(Path(scratch) / report.name, report)
    text = (root / "README.md").read_text(encoding="utf-8")
    table = scoreboard_markdown(results.papers, results.ledger)
    (root / "README.md").write_text(_SCOREBOARD.sub(lambda _: table, text), encoding="utf-8")
    for picture in _PICTURE.finditer(text):
        folder = results.folder(results.outputs[picture[1]][0]) / OUTPUTS
        (root / picture[0]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / Path(picture[0]).name, root / picture[0])


if __name__ == "__main__":
    refresh(book_root())
