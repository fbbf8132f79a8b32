"""Run the ledger and one example of each command, in an empty folder, with no shell and no make."""

import subprocess
import sys
import tempfile
from pathlib import Path

from loopcheck.examples import COMMAND, MAIN


def commands() -> list[list[str]]:
    found = [["check"], ["run", "subsidy/equilibrium", "-p", "theta", "4", "--out", "run"]]
    for kind, main in MAIN.items():
        folder = f"{kind} example"
        writing = "--out" if kind == "sweep" else "--report"
        found += [
            ["new", kind, folder],
            [COMMAND.get(kind, kind), str(Path(folder, main)), writing, f"{kind} results"],
        ]
    return found


failed = []
with tempfile.TemporaryDirectory() as scratch:
    for words in commands():
        print("loopcheck", *words, flush=True)
        with Path(scratch, "printed.txt").open("wb") as printed:  # as a user's `> file` would
            if subprocess.call([sys.executable, "-m", "loopcheck", *words], cwd=scratch, stdout=printed):
                failed.append(" ".join(words))
sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)
