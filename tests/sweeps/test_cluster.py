"""A real scheduler and real workers on 127.0.0.1, each in a folder of its own."""

import shutil
import socket
from functools import partial
from unittest.mock import Mock

from distributed import KilledWorker

from loopcheck.sweeps import read_results
from loopcheck.sweeps.cluster import Cluster
from loopcheck.sweeps.tasks import Bundle, Reply, Task, Work


def test_a_killed_worker_costs_nothing_but_its_task(lab):
    lab.toy("grid: {x: {from: 1, to: 12, step: 1}}")
    lab.sweep("--jobs", 1, out="serial")
    (lab.gates / "started").unlink()
    scheduler, address = lab.scheduler()
    workers = {worker.pid: worker for worker in (lab.worker(address, "one"), lab.worker(address, "two"))}

    lab.hold(5, 7)
    client = lab.start_sweep("--scheduler", address)
    (_, solver, owner), (_, _, other) = lab.reached(5), lab.reached(7)
    assert {owner, other} == set(workers)
    for folder in ("models", "tables"):  # from here on the inputs exist only in the tasks
        shutil.rmtree(lab.folder / folder)
    workers[owner].kill()
    lab.until(lambda: solver not in lab.alive())
    lab.release()

    assert lab.finish(client)["failed"] == 0
    for name in ("results.csv", "index.html", "sweep.json"):
        assert (lab.out / name).read_bytes() == (lab.folder / "serial" / name).read_bytes()
    assert list(read_results(lab.out)["value"]) == [100 + 3 * x for x in range(1, 13)]
    assert sorted(x for x, *_ in lab.started()) == sorted([*range(1, 13), 5])
    lab.until(lambda: lab.alive() == {scheduler.pid, other})


def test_a_killed_client_frees_the_cluster_and_resumes(lab):
    lab.notebook(
        "book/notebooks/paper/page.ipynb",
        "x = 0",
        "import os, time\nfrom loopcheck import record\nfrom loopcheck.home import book_root",
        "print(x, os.getpid(), 0, file=open(os.environ['GATES'] + '/started', 'a'), flush=True)",
        "while os.path.exists(f\"{os.environ['GATES']}/hold-{x}\"): time.sleep(0.02)",
        "record(value=x * int((book_root() / 'data/rate.txt').read_text()))",
    )
    lab.write("sweep.yml", "notebook: paper/page\ngrid: {x: [1, 2]}")
    scheduler, address = lab.scheduler()
    worker = lab.worker(address, "one")
    lab.hold(2)
    client = lab.start_sweep("--scheduler", address)
    lab.reached(2)
    client.kill()
    lab.until(lambda: lab.alive() == {scheduler.pid, worker.pid})

    lab.release()
    assert lab.sweep("--scheduler", address)["reused"] == 1
    assert list(read_results(lab.out)["value"]) == [7, 14]  # the worker's own book has no data


def test_a_cluster_that_cannot_serve_says_why(lab):
    lab.toy()
    scheduler, address = lab.scheduler()
    assert "had no worker for 1 s" in lab.sweep("--scheduler", address, "--wait", 1, status=1)

    other = shutil.copytree(lab.package, lab.folder / "other")
    with (other / "loopcheck" / "errors.py").open("a") as source:
        source.write("# edited\n")
    early = lab.start_sweep("--scheduler", address, "--wait", 600)
    lab.until(
        lambda: (
            scheduler.log.with_suffix(".err").read_text(encoding="utf-8").count("Receive client connection")
            == 2
        )
    )
    worker = lab.worker(address, "stale", PYTHONPATH=str(other))
    assert "A worker has other code" in lab.finish(early, 1)  # it joined late
    assert "A worker has other code" in lab.sweep("--scheduler", address, status=1)
    assert not lab.started()

    worker.kill()
    lab.worker(address, "good")
    lab.hold(3)
    client = lab.start_sweep("--scheduler", address)
    lab.reached(3)
    scheduler.kill()
    assert "connection to the scheduler was lost" in lab.finish(client, 1)


def test_a_task_that_keeps_killing_its_worker_fails_and_the_rest_go_on():
    sent, replies = [], {}

    class Client:
        def submit(self, _perform, task, *_arguments, **_options):
            sent.append(task.main)
            future = Mock(add_done_callback=lambda then: then(future))
            future.result.side_effect = [KilledWorker("task", None, 3) if task.main == "bad" else Reply([{}])]
            return future

    cluster = Cluster.__new__(Cluster)
    vars(cluster).update(client=Client(), run="", expected=None, wait=60, _room=lambda: 1)
    cluster.perform(
        Work(Task("model", name, [{}]), Bundle({}), name, partial(replies.__setitem__, name))
        for name in ("bad", "good")
    )
    assert sent == ["bad", "bad", "bad", "good"]
    assert "lost with its worker" in replies["bad"].answers[0]
    assert replies["good"].answers == [{}]


def test_an_address_where_no_scheduler_listens(lab):
    lab.toy()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot reach a scheduler" in lab.finish(
            lab.start_sweep("--scheduler", address, "--wait", 1), 2
        )
    assert "missing port" in lab.sweep("--scheduler", "tcp://127.0.0.1", status=2)
