import os
import runpy
import shutil
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings
from scrapy.cmdline import execute
from scrapy.settings import Settings

from tests.support.forking import Forker
from tests.support.running import CHROMIUM_FLAGS, FENCE, ROOT, Run, ScrapyRunner
from tests.support.site import Site

pytest_plugins = ["tests.support.servers"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[*HealthCheck],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def fence(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fence")
    os.environ.update(WRAP_TEST_FENCE=str(folder), PYTHONPATH=f"{ROOT}{os.pathsep}{FENCE}")
    runpy.run_path(str(FENCE / "sitecustomize.py"))
    return folder


@pytest.fixture(autouse=True)
def strays(fence):
    """The file that names what a test has tried to reach, other than its own servers."""
    yield (file := fence / "strays")
    if file.exists():
        targets = set(file.read_text().splitlines())
        file.unlink()
        pytest.fail(f"no test has started a server at {targets}")


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    """Keep each test, and what it starts, from the user's store, Scrapy project and proxy."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home / name.lower()))
    monkeypatch.setenv("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")
    monkeypatch.setenv("TLDEXTRACT_CACHE", str(home / "tldextract"))
    for name in list(os.environ):
        if name.startswith("SCRAPY_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture(scope="session")
def forker(fence):
    with Forker() as running:
        yield running


@pytest.fixture
def scrapy(tmp_path, forker):
    return ScrapyRunner(tmp_path, forker)


@pytest.fixture
def wrap(tmp_path, monkeypatch, capsys):
    """`scrapy wrap` in this process, which is quicker. Not for URLs: Scrapy can start only once."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as ending:
            execute(["scrapy", "wrap", *words], Settings())
        return Run(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def browser():
    from tests.support.servers import require  # a plugin, which pytest must import first

    path = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    require(find_spec("playwright"), "Playwright")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS) as one,
    ):
        yield one
