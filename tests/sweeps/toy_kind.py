"""A model that a test can hold up, crash or hang at a chosen point. conftest.py installs it."""

import ctypes
import json
import os
import signal
import time
from pathlib import Path

from loopcheck.errors import SolveError


def load(path, encoding):
    return Toy(path)


def hang():
    """Wait in C with the interpreter held, where no other thread and no signal handler can stop it."""
    ctypes.pythonapi.PyThread_allocate_lock.restype = ctypes.c_void_p
    lock = ctypes.c_void_p(ctypes.pythonapi.PyThread_allocate_lock())
    while True:
        ctypes.pythonapi.PyThread_acquire_lock(lock, 1)


class Toy:
    batch = 2
    file_parameters = ("extra",)

    def __init__(self, path):
        if path.is_absolute() and Path(os.environ["GATES"], "broken").exists():  # on a worker
            os._exit(1)
        self.files = (path, path.parent / "../tables/slope.txt")
        self.parameters = dict.fromkeys(("x", "y", "act", "extra"))
        self.offset = json.loads(path.read_text(encoding="utf-8"))["offset"]
        self.slope = int(self.files[1].read_text(encoding="utf-8"))

    def outcomes_at(self, points):
        # The whole batch at once, as a vectorised solver does, and with a trace of the batch in each result.
        yield from [self._solve(point) | {"first": points[0]["x"]} for point in points]

    def _solve(self, point):
        x, act, gates = point["x"], point.get("act"), Path(os.environ["GATES"])
        with (gates / "started").open("a") as log:
            log.write(f"{x} {os.getpid()} {os.getppid()}\n")
        while (gates / f"hold-{x}").exists():
            time.sleep(0.02)
        print("a solver's chatter")
        if act == "hang":
            hang()
        if act == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if act == "refuse" or (gates / f"fail-{x}").exists():
            raise SolveError("no answer")
        if "extra" in point:
            return {"value": int(Path(point["extra"]).read_bytes())}
        return {"value": self.offset + self.slope * x + point.get("y", 0) / (act != "divide")}
