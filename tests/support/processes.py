"""Real `ontolift` and `dask` processes that signal themselves at an exact point.

The point is one of Python's audit events with a pattern for its path, so no test races a clock.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from fnmatch import fnmatch

import psutil

PATIENCE = 120


class Processes:
    """Starts each in a process group of its own, and kills what is left of them on leaving."""

    def __init__(self):
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            if family(process):
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            with process:
                pass

    def start(self, program, *arguments, send=None, at=("", ""), env=None, **streams):
        """`send` is a signal for the first time that `at`, (event, pattern), comes up."""
        plan = json.dumps([program, send, *at])
        process = subprocess.Popen(
            [sys.executable, "-m", __name__, plan, *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | (env or {}),
            start_new_session=True,
            text=True,
            **{"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | streams,
        )
        self._started.append(process)
        return process

    def run(self, *arguments, **options):
        """The exit code and the messages of an `ontolift` command."""
        return ending(self.start("ontolift", *arguments, **options))

    def pause(self, *arguments, at):
        process = self.start("ontolift", *arguments, send=signal.SIGSTOP, at=at)
        until(lambda: process.poll() is not None or _status(process) == psutil.STATUS_STOPPED)
        assert process.poll() is None, ending(process)
        return process


def ending(process):
    """Let a process run to its end, and give its exit code and messages."""
    process.send_signal(signal.SIGCONT)
    _, messages = process.communicate(timeout=PATIENCE)
    return process.returncode, messages


def family(process):
    """The living members of a process's group, orphans included."""
    members = []
    for pid in psutil.pids():
        with suppress(ProcessLookupError, psutil.Error):
            if os.getpgid(pid) == process.pid and psutil.Process(pid).status() != "zombie":
                members.append(pid)
    return members


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def _status(process):
    return psutil.Process(process.pid).status()


def _main():
    program, send, wanted, pattern = json.loads(sys.argv.pop(1))
    signals = [send] if send else []

    def watch(event, details):
        if event == "socket.connect" and isinstance(details[1], tuple):
            assert details[1][0] == "127.0.0.1", "tests stay on loopback"
        if event == wanted and signals and fnmatch(str(details[0]), pattern):
            # A terminal sends Ctrl-C to the whole group.
            (os.killpg if send == signal.SIGINT else os.kill)(os.getpid(), signals.pop())

    signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs ignore it.
    sys.addaudithook(watch)
    if program == "dask":
        from dask.__main__ import main
        from distributed.comm import inproc

        inproc.global_manager._ip = "127.0.0.1"  # Or Dask asks for its route to the internet.
    else:
        from ontolift.cli.main import main
        from ontolift.execution import runner

        assert runner._BATCH_DOCUMENTS > 10
        runner._BATCH_DOCUMENTS = 10  # Many batches from few documents.
    main()


if __name__ == "__main__":
    _main()
