"""Real Redis, PostgreSQL and Scrapyd, each on a free loopback port and in a folder of its own.

A test whose server is not installed is skipped, unless WRAP_TEST_REQUIRE_ALL is set: then it fails.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

import pytest

_REQUIRES_ALL = bool(os.environ.get("WRAP_TEST_REQUIRE_ALL"))
_PATIENCE_SECONDS = 90


def require(found, what):
    if not found:
        (pytest.fail if _REQUIRES_ALL else pytest.skip)(f"{what} is not installed")
    return found


def wait_until(condition, what):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)
    return outcome


class Server:
    """It can be stopped and started again, on the same port and with the same files."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        # Not under pytest's folder, which only its owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="wrapspiders-test-"))
        self.process = None
        self.options = {"cwd": self.folder}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def start(self):
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, **self.options)
        wait_until(lambda: self.process.poll() is not None or self.ready_line in self.log, "the server is up")
        assert self.process.poll() is None, self.log

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Redis(Server):
    ready_line = "Ready to accept connections"
    stop_signal = signal.SIGKILL
    password = "tea-s3cret"

    def __init__(self):
        self.program = require(shutil.which("redis-server"), "redis-server")
        require(find_spec("scrapy_redis"), "scrapy-redis")
        super().__init__()
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def command(self):
        options = f"--bind 127.0.0.1 --port {self.port} --requirepass {self.password} --appendonly yes"
        return [self.program, *options.split(), "--save", ""]

    def client(self):
        from redis import Redis

        return Redis.from_url(self.url)


class PostgreSQL(Server):
    ready_line = "ready to accept connections"
    stop_signal = signal.SIGINT  # throws its clients out
    password = "tea-s3cret"

    def __init__(self):
        found = shutil.which("initdb") or max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
        self.programs = Path(require(found, "PostgreSQL")).resolve().parent
        require(find_spec("psycopg"), "psycopg")
        super().__init__()
        self.options["env"] = {**os.environ, "LC_ALL": "C"}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        (self.folder / "password").write_text(self.password)
        words = [
            "-D",
            "data",
            "-U",
            "crawler",
            "-E",
            "UTF8",
            "--pwfile",
            "password",
            "--auth",
            "scram-sha-256",
            "--no-sync",
        ]
        subprocess.run([self.programs / "initdb", *words], check=True, capture_output=True, **self.options)

    def command(self):
        return [
            self.programs / "postgres",
            *f"-D data -h 127.0.0.1 -p {self.port} -k {self.folder} -F".split(),
        ]

    def new_database(self):
        """The URL of a new user with an empty schema, which is much quicker to make than a database."""
        import psycopg

        rest, user = f"{self.password}@127.0.0.1:{self.port}/postgres", f"test_{uuid4().hex}"
        with psycopg.connect(f"postgresql://crawler:{rest}") as connection:
            connection.execute(f"CREATE USER {user} PASSWORD '{self.password}'")
            connection.execute(f"CREATE SCHEMA AUTHORIZATION {user}")
        return f"postgresql://{user}:{rest}"

    def database_in(self, encoding):
        import psycopg

        server, name = f"postgresql://crawler:{self.password}@127.0.0.1:{self.port}", f"test_{uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
        return f"{server}/{name}"


class Scrapyd(Server):
    ready_line = "Scrapyd 1"

    def __init__(self):
        require(find_spec("scrapyd") and find_spec("scrapyd_client"), "Scrapyd or scrapyd-client")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}/"
        settings = f"bind_address = 127.0.0.1\nhttp_port = {self.port}\npoll_interval = 0.1\nmax_proc = 4"
        (self.folder / "scrapyd.conf").write_text(f"[scrapyd]\n{settings}\n")

    def command(self):
        return [sys.executable, "-u", "-m", "scrapyd", "--pidfile="]

    def call(self, method, *form, **query):
        """`form` is pairs, since a name may repeat."""
        url = f"{self.url}{method}.json?{urlencode(query)}"
        with build_opener(ProxyHandler({})).open(url, urlencode(form).encode() or None) as reply:
            answer = json.load(reply)
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, project, spider, settings=None, **arguments):
        named = [("setting", f"{name}={value}") for name, value in (settings or {}).items()]
        return self.call("schedule", ("project", project), ("spider", spider), *named, *arguments.items())[
            "jobid"
        ]

    def finish(self, job):
        """Wait for a job, and give its log."""
        wait_until(lambda: self.call("status", job=job)["currstate"] == "finished", "the job is finished")
        return next(self.folder.glob(f"logs/*/*/{job}.log")).read_text()


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def store_address(request, tmp_path):
    """An empty store of each kind."""
    if request.param == "sqlite":
        return str(tmp_path / "store.db")
    return request.getfixturevalue("postgresql").new_database()


@pytest.fixture
def scrapyd(private_environment):
    with Scrapyd() as server:
        yield server
