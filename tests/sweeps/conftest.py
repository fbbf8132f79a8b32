"""Real processes, run from a private copy of the package in which a toy stands in for the siting model."""

import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import nbformat
import psutil
import pytest
from click.testing import CliRunner

import loopcheck
from loopcheck import kinds
from loopcheck.cli import main

PATIENCE = 300  # seconds; only a broken test waits this long


def write_notebook(path, parameters, *code):
    cells = [nbformat.v4.new_code_cell(source) for source in (parameters, *code)]
    cells[0].metadata["tags"] = ["parameters"]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return path


def printed(status, expected, out, err):
    assert status == expected, out + err
    assert "Traceback" not in err, err
    return json.loads(out) if out else err


class Lab:
    """A folder to work in, and the processes started from it, which all work inside it or its TMPDIR."""

    def __init__(self, folder, package):
        self.folder, self.package, self.tmp = folder, package, Path(tempfile.mkdtemp()).resolve()
        self.gates, self.out = folder / "gates", folder / "out"
        self.processes = []
        self.gates.mkdir()
        self.write("book/data/rate.txt", "7")
        self.write("models/toy.json", '{"offset": 100}')
        self.write("tables/slope.txt", "3")
        self.env = os.environ | {
            "PYTHONPATH": str(package),
            "PYTHONDONTWRITEBYTECODE": "",
            "GATES": str(self.gates),
            "LOOPCHECK_BOOK": str(folder / "book"),
            "TMPDIR": str(self.tmp),  # short, since kernels keep their sockets in it
        }

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def notebook(self, name, parameters, *code):
        return write_notebook(self.folder / name, parameters, *code)

    def toy(self, rest="grid: {x: {from: 1, to: 8, step: 1}}"):
        self.write("sweep.yml", f"model: models/toy.json\n{rest}\n")

    def start(self, *words, cwd=None, **env):
        log = self.folder / f"log-{len(self.processes)}"
        with log.with_suffix(".out").open("w") as out, log.with_suffix(".err").open("w") as err:
            process = subprocess.Popen(
                [sys.executable, *map(str, words)],
                cwd=cwd or self.folder,
                env=self.env | env,
                stdout=out,
                stderr=err,
                start_new_session=True,
                # A test run started in the background would pass on its deafness to Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        process.log = log
        self.processes.append(process)
        return process

    def start_sweep(self, *options, out="out", file="sweep.yml"):
        return self.start("-m", "loopcheck", "sweep", file, "--out", out, "--json", *options)

    def finish(self, process, status=0):
        """Wait for a command; return its JSON, or its message if it printed none."""
        process.wait(PATIENCE)
        out, err = (process.log.with_suffix(end).read_text(encoding="utf-8") for end in (".out", ".err"))
        return printed(process.returncode, status, out, err)

    def sweep(self, *options, status=0, out="out", file="sweep.yml"):
        """Like `start_sweep` and `finish`, but with the client in this process, which spares its imports."""
        package = Path(self.env["PYTHONPATH"], "loopcheck")
        toy = kinds.Kind("toy:load", lambda path, _: path.suffix == ".json")
        words = ["sweep", file, "--out", out, "--json", *map(str, options)]
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            patch.setattr(tempfile, "tempdir", str(self.tmp))
            patch.setattr("loopcheck.home.PACKAGE", package)
            patch.setattr(kinds, "KINDS", {"toy": toy, **kinds.KINDS})
            patch.setitem(sys.modules, "loopcheck.toy", SimpleNamespace(**runpy.run_path(package / "toy.py")))
            result = CliRunner().invoke(main, words, env=self.env, catch_exceptions=False)
        return printed(result.exit_code, status, result.stdout, result.stderr)

    def scheduler(self):
        home = self.folder / "scheduler"
        home.mkdir()
        options = "--host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0"
        process = self.start(
            "-m", "dask", "scheduler", *options.split(), "--scheduler-file=at.json", cwd=home
        )

        def address():
            with suppress(OSError, ValueError):
                return json.loads((home / "at.json").read_text(encoding="utf-8"))["address"]

        return process, self.until(address)

    def worker(self, address, name, **env):
        """Start a worker that has a folder, a temporary folder and an empty book of its own."""
        home = self.folder / name
        (home / "tmp").mkdir(parents=True)
        options = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --nthreads 1 --no-nanny"
        env |= {"LOOPCHECK_BOOK": str(home), "DASK_TEMPORARY_DIRECTORY": str(home / "tmp")}
        process = self.start("-m", "dask", "worker", address, *options.split(), cwd=home, **env)
        self.until(lambda: "Registered to" in process.log.with_suffix(".err").read_text(encoding="utf-8"))
        return process

    def hold(self, *points):
        for x in points:
            (self.gates / f"hold-{x}").touch()

    def release(self):
        for gate in self.gates.glob("hold-*"):
            gate.unlink()

    def started(self):
        """Each start of a point: its x, its process, and that one's parent."""
        log = self.gates / "started"
        return (
            [tuple(map(int, line.split())) for line in log.read_text(encoding="utf-8").splitlines()]
            if log.exists()
            else []
        )

    def reached(self, x):
        return self.until(lambda: next((start for start in self.started() if start[0] == x), None))

    def alive(self):
        found = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.cwd().startswith((str(self.folder), str(self.tmp))):
                    found.add(process.pid)
        return found - {os.getpid()}

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            logs = sorted(self.folder.glob("log-*.err"))
            assert time.monotonic() < deadline, "\n".join(log.read_text(encoding="utf-8") for log in logs)
            time.sleep(0.05)
        return result

    def close(self):
        for pid in self.alive():
            with suppress(psutil.Error):
                psutil.Process(pid).kill()
        for process in self.processes:
            process.wait()
        shutil.rmtree(self.tmp)


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    copy = shutil.copytree(Path(loopcheck.__file__).parent, folder / "loopcheck")
    shutil.copy(Path(__file__).with_name("toy_kind.py"), copy / "toy.py")
    with (copy / "kinds.py").open("a", encoding="utf-8") as registry:
        registry.write('KINDS = {"toy": Kind("toy:load", lambda path, _: path.suffix == ".json"), **KINDS}\n')
    return folder


@pytest.fixture
def lab(tmp_path, package):
    lab = Lab(tmp_path, package)
    yield lab
    lab.close()


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load a sweep of a notebook with the parameters a, b, c and μ."""
    from loopcheck.sweeps.sweep import load_sweep

    monkeypatch.setenv("LOOPCHECK_BOOK", str(tmp_path / "book"))
    write_notebook(tmp_path / "n.ipynb", "a = b = c = μ = status = 0")

    def load(text, fixed=None, head="notebook: n.ipynb\n"):
        (tmp_path / "sweep.yml").write_text(head + text, encoding="utf-8")
        return load_sweep(tmp_path / "sweep.yml", fixed)

    return load


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a sweep into tmp_path/out with a function in place of the cluster."""
    from loopcheck.sweeps import Runner, runner, tasks

    code = tasks.environment()
    monkeypatch.setattr(runner, "environment", lambda: dict(code))

    def run(sweep, answer=lambda point: {"y": 1}, page=False):
        def perform(_self, work, _title):
            for item in work:
                answers = [answer(point) for point in item.task.points]
                item.store(tasks.Reply(answers, tasks.Bundle({"n.ipynb": b"{}"})))

        monkeypatch.setattr(Runner, "_perform", perform)
        return Runner().sweeps({tmp_path / "out": sweep}, page=page)[0]

    run.code = code
    return run


@pytest.fixture
def notebook():
    return write_notebook
