"""Postgres and a Dask cluster on loopback, for as long as a test needs them."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import ROOT

INITDB = shutil.which("initdb") or max(
    Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
)
_LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def postgres():
    """The URL of a new server. It refuses to run as root."""
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(INITDB).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "forge", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 -c fsync=off"
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
        try:
            yield f"postgresql://forge:a-long-secret@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def process(*arguments, **options):
    """A module of this environment, which is killed at the end."""
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | options.pop("env", {})
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, env=environment, **options) as running:
        try:
            yield running
        finally:
            running.kill()


def scheduler(port, folder):
    return process("dask", "scheduler", "--port", port, *_LOOPBACK, cwd=folder)


def worker(port, folder, key):
    """A worker in a folder of its own, with its own key and an embedder that needs no download."""
    folder.mkdir()
    flags = ["--nthreads", 2, "--no-nanny", "--preload", "tests.population.preload", *_LOOPBACK]
    address = f"tcp://127.0.0.1:{port}"
    return process("dask", "worker", address, *flags, cwd=folder, env={"OPENAI_API_KEY": key})
