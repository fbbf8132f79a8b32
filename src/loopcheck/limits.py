"""A time limit that stops Python code such as SymPy's, on any system and in any thread."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T:
    """Return what `work` returns, or stop it after `seconds` and raise TimeoutError.

    One long call into compiled code cannot be stopped; the work ends when that call returns.
    """

    class Stop(BaseException):
        """Not an Exception, which the work might catch; and this call's own, so that limits nest."""

    thread, done, turn = ctypes.c_ulong(threading.get_ident()), threading.Event(), threading.Lock()

    def watch() -> None:
        wait = min(seconds, threading.TIMEOUT_MAX)
        while not done.wait(wait):
            with turn:
                if not done.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Stop))
            wait = 0.2  # again, in case a finaliser swallowed it

    try:
        try:
            if seconds <= 0:
                raise Stop
            threading.Thread(target=watch, daemon=True).start()
            return work()
        finally:
            with turn:
                done.set()
    except Stop:
        done.set()
        raise TimeoutError(f"stopped after {seconds:g} s") from None
