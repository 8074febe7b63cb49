import compileall
import gc
import itertools
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

NO_PROGRAMS = getattr(os, "ST_NOEXEC", 0)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

# No test may reach a hosted model, and none may depend on the terminal that started it.
for name in set(os.environ) - {"TEXTUAL_SNAPSHOT_TEMPDIR"}:
    if name.startswith(("ANTHROPIC_", "OPENAI_", "TEXTUAL")) or name in ("NO_COLOR", "FORCE_COLOR"):
        del os.environ[name]
signal.signal(signal.SIGINT, signal.default_int_handler)  # or children of a job begun with & would ignore it
os.environ["TZ"] = "UTC"
os.environ["TERM"], os.environ["COLORTERM"] = "xterm-256color", "truecolor"
os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1,localhost"
# The sample's scripts run `python3`, which may be a version manager's wrapper that takes a tenth of a second.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.environ["PATH"]])
# Thousands of workspaces are made and synced, which costs a disk more than all the rest. TMPDIR overrides it.
with suppress(OSError):
    memory = os.statvfs("/dev/shm")
    if memory.f_bavail * memory.f_frsize > 2**31 and not memory.f_flag & (os.ST_RDONLY | NO_PROGRAMS):
        tempfile.tempdir = os.environ.setdefault("TMPDIR", "/dev/shm")
_tests = itertools.count()


def pytest_configure(config):
    """Where Python may not keep bytecode, each `holdco` that a test starts would compile itself again."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)
    gc.set_threshold(20_000)


def pytest_xdist_auto_num_workers():
    """A test waits for the disk or a process for about a third of its time."""
    return min(3 * (os.cpu_count() or 1) // 2, 16)


def pytest_collection_finish():
    gc.freeze()  # thousands of collected tests are no garbage


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("HOLDCO_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"This run allows no skipped test: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def config_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the settings of whoever runs it. The folder is made by its first writer."""
    folder = tmp_path_factory.getbasetemp() / f"config-{next(_tests)}"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    return folder


@pytest.fixture
def tmp_path(tmp_path_factory, request):
    """Kept only after a failure. Unlike pytest's own, no name comes twice, since caches go by path."""
    folder, failed = tmp_path_factory.getbasetemp() / f"test-{next(_tests):05}", request.session.testsfailed
    folder.mkdir(0o700)
    yield folder
    if request.session.testsfailed == failed:
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def holding(tmp_path):
    from tests.support.holding import Holding

    return Holding(tmp_path.resolve() / "acme")


@pytest.fixture
def server(monkeypatch):
    """A cooperative Messages API on the loopback interface. Set `respond` to make it otherwise."""
    from tests.support.messages_server import MessagesServer

    with MessagesServer() as started:
        monkeypatch.setenv("ANTHROPIC_API_KEY", started.key)
        yield started
    assert not started.rejections
