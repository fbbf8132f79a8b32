"""The files of a run by version 1.0, which kept no list of them. Its executed notebook tells."""

from pathlib import Path

from loopcheck.errors import InputError
from loopcheck.notebooks.assets import scripts_for
from loopcheck.notebooks.blocks import described
from loopcheck.notebooks.execute import read_notebook
from loopcheck.notebooks.recording import CLAIMS, OUTPUTS, PAGE, VALUES

_ENDINGS = {"table": ("csv", "tex"), "figure": ("csv", "png", "svg"), "explorer": ("csv", "json")}


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def released_files(executed: Path, extras: list[str]) -> list[str]:
    """List what the run that left `executed` wrote beside it, with those of its `extras` that are there."""
    out = executed.parent
    try:
        notebook = read_notebook(executed)
    except InputError:
        return []
    if not notebook.metadata.get("papermill", {}).get("output_path") or not (out / VALUES).is_file():
        return []
    shown = [
        (described(each), each.get("data")) for cell in notebook.cells for each in cell.get("outputs", ())
    ]
    names = [executed.name, VALUES, *extras]
    for about, _ in shown:
        names += [f"{OUTPUTS}/{about['name']}.{end}" for end in _ENDINGS.get(about.get("kind", ""), ())]
        names += [CLAIMS] * (about.get("kind") == "claims")
    formulas = [data["text/markdown"][2:-2] for about, data in shown if about.get("kind") == "formula"]
    names += [f"{OUTPUTS}/{tex.name}" for tex in out.glob(f"{OUTPUTS}/*.tex") if _text(tex)[3:-4] in formulas]
    if ".lc-notice {" in (page := _text(out / PAGE)):
        names += [PAGE, *(f"assets/{name}" for name in scripts_for(page))]
    return [name for name in names if (out / name).is_file()]
