"""`--ray` on a real cluster, whose workers have their own caches and cannot see the client's files.

Each test runs itself again in new namespaces. There the only network is loopback, since Ray looks for cloud services
when it starts, and every process ends with the test.
"""

import fcntl
import importlib.util
import os
import secrets
import shutil
import socket
import struct
import subprocess
import sys

import pytest
from batches import all_200, count_lines, operators, processes_in, read_results, start, verdicts, wait_until
from conftest import BUILD, ROOT

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="Ray is not installed")

ADDRESS = "127.0.0.1:6379"
FROM_AFAR = "ray://127.0.0.1:10001" if importlib.util.find_spec("grpc") else ADDRESS
ISOLATED = "ASCSIM_TEST_ISOLATED"
OWN_PROCESSES = ["--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
UNSHARE = ["unshare", "--map-root-user", "--net", *OWN_PROCESSES]
RAY_START = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--disable-usage-stats"]
RAY_START += ["--node-ip-address=127.0.0.1", "--object-store-memory=100000000"]
RAY_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "GRPC_ENABLE_FORK_SUPPORT": "0",  # With grpcio 1.86, the server behind ray:// fails to start otherwise.
    "RAY_health_check_period_ms": "1000",
    "RAY_health_check_failure_threshold": "3",
}


class Cluster:
    def __init__(self, ascsim, scratch):
        assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS: up
        ascsim.environment |= RAY_SETTINGS | {"ASCSIM_PYTHON": sys.executable}
        self.ascsim, self.scratch, self.workers = ascsim, scratch, []
        head = ["--head", "--num-cpus=0", "--include-dashboard=false", "--temp-dir=/dev/shm/ray"]
        head += ["--ray-client-server-port=10001"] if FROM_AFAR != ADDRESS else []
        subprocess.run(["mount", "-t", "tmpfs", "none", "/dev/shm"], check=True)
        self.start_node("head", [*RAY_START, *head], {})

    def start_node(self, name, command, env):
        log = self.scratch / f"{name}.log"
        with log.open("w") as file:
            node = subprocess.Popen(
                command, cwd="/", env=self.ascsim.environment | env, stdout=file, stderr=subprocess.STDOUT
            )
        wait_until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()
        return node

    def add_worker(self):
        number = len(self.workers)
        cache = BUILD / "tests" / f"cache-of-worker-{number}"
        hide = ["sh", "-c", 'mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec "$@"']
        hidden = [self.ascsim.folder, self.ascsim.environment["ASCSIM_CACHE_DIR"]]
        os.makedirs(hidden[1], exist_ok=True)
        ports = [f"--min-worker-port={20000 + 1000 * number}", f"--max-worker-port={20999 + 1000 * number}"]
        command = [
            "unshare",
            *OWN_PROCESSES,
            *hide,
            *hidden,
            *RAY_START,
            f"--address={ADDRESS}",
            "--num-cpus=1",
            *ports,
        ]
        env = {"ASCSIM_CACHE_DIR": str(cache), "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"}
        self.workers.append((self.start_node(f"worker-{number}", command, env), cache))

    def run_and_lose_a_worker(self, arguments, number, ready):
        """Kills all of that worker's processes, in the middle of a task. Returns the exit status."""
        process = start(self.ascsim, *arguments, "--ray", ADDRESS)
        node, cache = self.workers[number]
        wait_until(lambda: process.poll() is not None or (ready() and "keeper" in processes_in(cache.resolve())))
        assert process.poll() is None
        node.kill()
        return process.wait()


@pytest.fixture
def cluster(request, ascsim, tmp_path_factory):
    """None outside the namespaces, once the test has passed inside them."""
    if os.environ.get(ISOLATED):
        cluster = Cluster(ascsim, tmp_path_factory.mktemp("ray"))
        cluster.add_worker()
        cluster.add_worker()
        return cluster
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"], check=False).returncode != 0:
        pytest.skip("this user cannot make namespaces with unshare")
    again = [sys.executable, "-m", "pytest", "--tb=short", f"{__file__}::{request.node.name}"]
    again += [f"--basetemp={ascsim.folder}/inner"]
    assert subprocess.run([*UNSHARE, *again], env=os.environ | {ISOLATED: "1"}, check=False).returncode == 0
    return None


def run_batch(ascsim, cluster, expected):
    out = ascsim.folder / "results.jsonl"
    batch = ["batch", "all/manifest.jsonl", "--out", out]
    assert cluster.run_and_lose_a_worker(batch, 0, lambda: count_lines(out) >= len(expected) // 3) == 1
    assert verdicts(out) == expected
    assert "/package-" not in out.read_text()  # Where a worker unpacks the files.
    return read_results(out)


def test_batch_and_tune_outlive_a_worker(ascsim, cluster):
    if cluster is None:
        return
    flaws = [None, "kernel-typo", "race", None, "extra-step", "tiling-hoard", "load-crash", None]
    expected = operators.write_batch(ascsim.folder / "all", flaws)
    # A header behind a link, and a reference with a module and data.
    header = ascsim.folder / "all/000-sound/op_kernel/tiling.h"
    header.rename(ascsim.folder / "shared.h")
    header.symlink_to(ascsim.folder / "shared.h")
    reference = ascsim.folder / "all/000-sound/reference.py"
    reference.rename(reference.with_name("helper.py"))
    reference.write_text("from helper import golden\nassert open('data/one.txt').read() == '1'\n")
    ascsim.write("data/one.txt", "1")
    race = run_batch(ascsim, cluster, expected)["002-race"]
    assert race["findings"][0]["file"] == str(next(ascsim.folder.glob("all/002-race/op_kernel/*.cpp")))

    cluster.add_worker()
    tune = ["tune", "all/000-sound", "--ref", f"{reference}:golden", "--shape", 99999, "--dtype", "float32"]
    tune += ["--vary", "kBuffers=1,2,3,4,60", "--json", "tune.json"]
    assert cluster.run_and_lose_a_worker(tune, 1, lambda: True) == 0
    remote = ascsim.read_json("tune.json")
    ascsim(*tune)
    assert remote["candidates"] == ascsim.read_json("tune.json")["candidates"]
    assert [trial.get("rejection") for trial in remote["candidates"]] == [None] * 4 + ["local-overflow"]

    for folder in ["pipeline", "common"]:
        shutil.copytree(ROOT / "examples" / folder, ascsim.folder / folder)
    ascsim("tune", "pipeline/pipeline.asc", "--vary", "TILE=4096", "--ray", FROM_AFAR, "--json", "tune.json")
    assert ascsim.read_json("tune.json")["best"]["values"] == {"TILE": "4096"}


@all_200
def test_all_200(ascsim, cluster):
    if cluster is not None:
        cluster.add_worker()
        run_batch(ascsim, cluster, operators.write_all(ascsim.folder / "all"))
