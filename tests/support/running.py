"""Run `scrapy` as a user does: in a process of its own."""

import json
import os
import re
import subprocess
import sys
from ast import literal_eval
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
FENCE = ROOT / "tests/support/fence"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*, EXCLUDE localhost",
]


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


@dataclass
class Run:
    code: int
    out: str
    err: str
    items: list | None = None

    @property
    def records(self):
        """Standard output, read as JSON Lines."""
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def stats(self):
        """The numbers and short texts among the stats that a crawl logs as it ends."""
        dump = self.err.rpartition("Dumping Scrapy stats:")[2]
        entries = re.findall(r"^[{ ]'([^']+)': ([\d.]+|'.*'|True|False)[,}]$", dump, re.MULTILINE)
        return {name: literal_eval(value) for name, value in entries}

    @property
    def error(self):
        """The one line of a refusal."""
        assert self.code != 0, self.out + self.err
        assert len(self.err.splitlines()) == 1, self.err
        return self.err.strip()


def _environment(changes):
    return {**os.environ, "COLUMNS": "200", **(changes or {})}


class ScrapyRunner:
    """Runs in a folder: in the project that is there, or else outside any project.

    With a `Forker`, commands that are run to their end start sooner.
    """

    def __init__(self, folder, forker=None):
        self.folder, self._forker = folder, forker

    def __call__(self, *words, cwd=None, env=None, timeout=120):
        if self._forker and self._forker.turn.acquire(blocking=False):
            try:
                words = [*map(str, words)]
                return Run(*self._forker.run(words, cwd or self.folder, _environment(env), timeout))
            finally:
                self._forker.turn.release()
        with self.start(*words, cwd=cwd, env=env) as process:
            try:
                out, err = process.communicate(timeout=timeout)
            finally:
                process.kill()
        return Run(process.returncode, out, err)

    def start(self, *words, cwd=None, env=None):
        return subprocess.Popen(
            [sys.executable, "-m", "scrapy", *map(str, words)],
            cwd=cwd or self.folder,
            env=_environment(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def wrap(self, *words, **options):
        """`scrapy wrap`, without the polite delay."""
        return self("wrap", "-s", "DOWNLOAD_DELAY=0", *words, **options)

    def crawl(self, spider, *words, settings=None, **arguments):
        """`scrapy crawl`, without the polite delay, in this project unless the folder has its own."""
        output = self.folder / "crawled.jsonl"
        output.unlink(missing_ok=True)
        options = [f"-s{name}={value}" for name, value in {"DOWNLOAD_DELAY": 0, **(settings or {})}.items()]
        options += [f"-a{name}={value}" for name, value in arguments.items()]
        has_project = (self.folder / "scrapy.cfg").exists()
        env = {} if has_project else {"SCRAPY_SETTINGS_MODULE": "wrapspiders.settings"}
        run = self("crawl", spider, "-O", output, *options, *words, env=env)
        run.items = read_jsonl(output) if output.exists() else []
        return run

    def project(self, settings="", **spiders):
        """Make the folder a project named `host`, with these settings and spider modules."""
        package = self.folder / "host"
        (package / "spiders").mkdir(parents=True, exist_ok=True)
        (self.folder / "scrapy.cfg").write_text("[settings]\ndefault = host.settings\n")
        (package / "__init__.py").touch()
        (package / "settings.py").write_text(
            'BOT_NAME = "host"\nSPIDER_MODULES = ["host.spiders"]\nLOG_LEVEL = "INFO"\n'
            f"TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\n{settings}\n"
        )
        for name, source in {"__init__": "", **spiders}.items():
            (package / "spiders" / f"{name}.py").write_text(source)
        return package
