"""Starts `scrapy` by forking a process that has imported the libraries, which is most of a short run's time.

Nothing of this project is imported ahead, and the child ends as any Python process does.
"""

import json
import os
import runpy
import signal
import subprocess
import sys
import threading
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

LIBRARIES = [
    "scrapy.cmdline",
    "scrapy.core.engine",
    "scrapy.core.downloader.handlers.http11",
    "scrapy.exporters",
    "scrapy.robotstxt",
    "aiohttp.web",
    "requests",
    "rich.console",
    "sqlalchemy.dialects.sqlite",
]


class Forker:
    """A context manager. It runs one command at a time, for whoever holds `turn`."""

    def __init__(self):
        self.turn = threading.Lock()

    def __enter__(self):
        command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
        self._server = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, process_group=0)
        return self

    def __exit__(self, *_):
        with self._server:
            os.killpg(self._server.pid, signal.SIGKILL)

    def run(self, words, cwd, env, timeout):
        """The exit code, standard output and standard error."""
        with TemporaryDirectory() as folder:
            outputs = [os.path.join(folder, name) for name in ("out", "err")]
            try:
                job = json.dumps([words, str(cwd), env, outputs, timeout])
                print(job, file=self._server.stdin, flush=True)
                code = int(self._server.stdout.readline())
            except BaseException:  # else the next command would get this one's answer
                self.__exit__()
                self.__enter__()
                raise
            if code == -signal.SIGALRM:
                raise subprocess.TimeoutExpired(words, timeout)
            return code, *(Path(output).read_text(encoding="utf-8") for output in outputs)


def _serve():
    for library in LIBRARIES:
        import_module(library)
    while job := sys.stdin.readline():
        if not (child := os.fork()):
            _become_scrapy(*json.loads(job))
            return
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _become_scrapy(words, cwd, env, outputs, timeout):
    signal.alarm(timeout)
    for stream, path in enumerate([os.devnull, *outputs]):
        with open(path, "a" if stream else "r") as file:
            os.dup2(file.fileno(), stream)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.path[:0] = [cwd, *env["PYTHONPATH"].split(os.pathsep)]
    sys.argv[1:] = words
    runpy.run_module("scrapy", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _serve()
