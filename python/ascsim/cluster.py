"""Relays the tasks of `ascsim batch --ray` and `ascsim tune --ray` to a Ray cluster.

Usage: cluster.py ADDRESS ASCSIM, with a socket as descriptor 3. src/tools/jobs/cluster.cpp is the other end, and
the only user. A task holds all its files, and a worker only hands it to its own `ascsim work`.

A message is the line `KIND NUMBER LENGTH`, and then that many bytes.

    from ascsim    task N, cancel N
    to ascsim      processors COUNT, result N, lost N, error 0
"""

from __future__ import annotations

import importlib
import importlib.util
import logging
import os
import queue
import shutil
import socket
import subprocess
import sys
import threading
import time
import warnings
from typing import Any

SOCKET = 3
RETRIES = 3  # After the loss of a worker.
POLL_SECONDS = 0.02
COUNT_SECONDS = 2  # Between two counts of the cluster's processors.
CONNECT_SECONDS = 10
LEAVE_SECONDS = 4

Message = tuple[str, int, bytes]


def version_of(program: str) -> str:
    return subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout.strip()


def work(task: bytes, version: str) -> tuple[str, bytes]:
    """On a worker. Returns the kind and the body of the answer."""
    node = f"the worker on {socket.gethostname()}"
    program = shutil.which("ascsim", path=os.path.dirname(sys.executable)) or shutil.which("ascsim")
    if program is None:
        return "error", f"{node} has no ascsim on its PATH: install it there".encode()
    if (theirs := version_of(program)) != version:
        return "error", f"{node} has {theirs or 'an ascsim that does not start'}, and this is {version}".encode()
    python = {"ASCSIM_PYTHON": sys.executable} if importlib.util.find_spec("numpy") else {}
    done = subprocess.run([program, "work"], input=task, capture_output=True, env={**python, **os.environ}, check=False)
    if done.returncode < 0:
        raise InterruptedError(f"on {node}, ascsim was ended by signal {-done.returncode}")
    if done.returncode != 0:
        return "error", f"{node} says: ".encode() + done.stderr.strip()
    return "result", done.stdout


def expect_listener(address: str) -> None:
    """Ray itself would try for minutes, or start a cluster of its own."""
    if address == "auto":
        return
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not host or not port.isdigit():
        raise ValueError(f"'{address}' is no address: give HOST:PORT, ray://HOST:PORT or auto")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except (OSError, OverflowError) as error:
        raise ConnectionError(f"no cluster answers at {address}: {error}") from None


def connect(address: str) -> Any:
    expect_listener(address)
    try:
        ray = importlib.import_module("ray")
    except ImportError:
        advice = "pip install 'ascsim[ray]', or name another Python in ASCSIM_PYTHON"
        raise ImportError(f"{sys.executable} has no Ray: {advice}") from None
    warnings.simplefilter("ignore", FutureWarning)
    ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    return ray


class Relay:
    def __init__(self) -> None:
        self.socket = socket.socket(fileno=SOCKET)
        self.socket.set_inheritable(False)
        self.inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self.under_way: dict[Any, int] = {}
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        try:
            stream = self.socket.makefile("rb")
            for line in stream:
                kind, number, length = line.decode().split()
                self.inbox.put((kind, int(number), stream.read(int(length))))
        except (OSError, ValueError):
            pass  # ascsim was killed.
        self.inbox.put(("leave", 0, b""))
        time.sleep(LEAVE_SECONDS)
        os._exit(1)  # The main thread is waiting for a cluster that does not answer.

    def send(self, kind: str, number: int, body: bytes = b"") -> None:
        self.socket.sendall(f"{kind} {number} {len(body)}\n".encode() + body, socket.MSG_NOSIGNAL)

    def serve(self, ray: Any, version: str) -> None:
        remote = ray.remote(num_cpus=1, max_retries=RETRIES, retry_exceptions=[InterruptedError])(work)
        processors, counted = -1, -float(COUNT_SECONDS)
        while True:
            if time.monotonic() - counted > COUNT_SECONDS:
                count, counted = int(ray.cluster_resources().get("CPU", 0)), time.monotonic()
                if count != processors:
                    self.send("processors", processors := count)
            try:
                kind, number, body = self.inbox.get(timeout=0 if self.under_way else COUNT_SECONDS)
            except queue.Empty:
                self.collect(ray)
                continue
            if kind == "task":
                self.under_way[remote.remote(body, version)] = number
                continue
            for result in [result for result, its in self.under_way.items() if kind == "leave" or its == number]:
                ray.cancel(result)
                del self.under_way[result]
            if kind == "leave":
                return

    def collect(self, ray: Any) -> None:
        for result in ray.wait(list(self.under_way), timeout=POLL_SECONDS)[0] if self.under_way else []:
            try:
                kind, body = ray.get(result)
            except ray.exceptions.RayError as error:
                kind, body = "lost", str(getattr(error, "cause", error)).strip().split("\n")[0].encode()
            self.send(kind, self.under_way.pop(result), body)


def main() -> None:
    os.setpgid(0, 0)  # Ctrl-C is for ascsim, which then hangs up.
    # Standard output may carry the results, and Ray prints pages of a lost node's log there.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    address, program = sys.argv[1:]
    relay = Relay()
    try:
        relay.serve(connect(address), version_of(program))
    except BrokenPipeError:
        pass
    except Exception as error:  # noqa: BLE001 - whatever Ray raises is reported
        relay.send("error", 0, (str(error) or type(error).__name__).encode(errors="replace"))


if __name__ == "__main__":
    main()
