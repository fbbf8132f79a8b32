"""Run the ledger and one example of each command, in an empty folder, with no shell and no make."""

import subprocess
import sys
import tempfile
from pathlib import Path

from loopcheck.examples import MAIN


def commands() -> list[list[str]]:
    found = [["check"], ["run", "subsidy/equilibrium", "-p", "theta", "4", "--out", "run"]]
    for kind, main in MAIN.items():
        folder = f"{kind} example"
        solving = "equilibrium" if kind == "agents" else "check" if kind == "paper" else kind
        writing = "--out" if kind == "sweep" else "--report"
        found += [["new", kind, folder], [solving, str(Path(folder, main)), writing, f"{kind} results"]]
    return found


with tempfile.TemporaryDirectory() as scratch:
    for words in commands():
        print("loopcheck", *words, flush=True)
        with Path(scratch, "printed.txt").open("wb") as printed:  # as a user's `> file` would
            subprocess.run(
                [sys.executable, "-m", "loopcheck", *words], cwd=scratch, stdout=printed, check=True
            )
