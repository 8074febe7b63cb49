"""Running one program: bounded, masked, and with nothing left behind."""

import asyncio
import codecs
import errno
import marshal
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

OUTPUT_CHARACTERS = 30_000
WHOLE_CHARACTERS = 16_000_000
LONGEST_SECRET = 8192
MEGABYTE = 1024 * 1024

# All that an action, a collector or a server inherits. Anything else could be another direction's secret.
INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("http_proxy", "https_proxy", "no_proxy"),
)

_KEEPER = Path(__file__).parent / "sandbox" / "keeper.py"
_CANCEL_SECONDS = 0.7
_KEEPER_GRACE_SECONDS = 10

Mask = Callable[[str], str]
"""Hides secret values. Live output lags by the longest secret that there could be, so a mask that
knows better says so in an attribute, `longest`."""


def inherited_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ}


def identity(text: str) -> str:
    return text


@dataclass(frozen=True)
class Limits:
    """Memory and processes count the whole tree."""

    memory_mb: int
    processes: int
    file_mb: int = 1024
    output_mb: int = 64
    wrapper_processes: int = 0  # a sandbox's own, which do not count


@dataclass(frozen=True)
class Finished:
    exit_code: int | None  # None: it was ended, or died by a signal, so its outcome is unknown
    output: str
    limit: str | None
    milliseconds: int
    whole_output: str | None = None  # where `output` has been cut


async def run_process(
    argv: Sequence[str | Path],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: bytes = b"",
    timeout_seconds: float,
    mask: Mask = identity,
    on_output: Callable[[str], None] | None = None,
    limits: Limits | None = None,
) -> Finished:
    """Run a program to its end. Raises OSError only if it never started."""
    started = time.monotonic()
    order = {
        "argv": [str(word) for word in argv],
        "env": {str(name): str(value) for name, value in env.items()},
        "seconds": float(timeout_seconds),
        "limits": limits and asdict(limits),
        "import_path": [str(entry) for entry in sys.path if Path(entry).is_absolute()],
    }
    output = _Output(mask, on_output, limits.output_mb if limits else None)
    with ExitStack() as stack:
        keeper = _Keeper(stack, cwd, stdin, output)
        try:
            await keeper.follow(marshal.dumps(order), timeout_seconds + _KEEPER_GRACE_SECONDS)
        except asyncio.CancelledError:
            await keeper.stop(_CANCEL_SECONDS)
            raise
        await keeper.stop(_KEEPER_GRACE_SECONDS)
    if keeper.fault:
        raise keeper.fault
    report = keeper.report()
    if "unstarted" in report:
        number = int(report["unstarted"])
        if number == errno.EINVAL:
            raise OSError(number, "The command is empty, or it or a variable holds an invalid character")
        raise OSError(number, os.strerror(number), str(argv[0]))
    text = output.finish()
    if keeper.gone.done() and "pid" not in report and not output.limit:
        raise OSError(f"Could not start {argv[0]}: {text}")
    limit = report.get("limit") or output.limit
    exit_code = int(report["exit"]) if "exit" in report and not limit else None
    return Finished(exit_code, text, limit, round((time.monotonic() - started) * 1000), output.whole())


class _Keeper:
    """Our end of sandbox/keeper.py, which ends the whole tree when the line to it closes."""

    def __init__(self, stack: ExitStack, cwd: Path, stdin: bytes, output: "_Output") -> None:
        self._loop = asyncio.get_running_loop()
        self._output = output
        self._said = b""
        self.fault: Exception | None = None
        self.gone: asyncio.Future[None] = self._loop.create_future()
        self._line, their_line = map(stack.enter_context, socket.socketpair())
        self._pipe, their_pipe = os.pipe()
        stack.callback(os.close, self._pipe)
        with their_line, os.fdopen(their_pipe, "wb") as printed, tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", _KEEPER, str(their_line.fileno())],
                cwd=cwd,
                # Some builds of Python cannot start without this one.
                env={name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"},
                stdin=given,
                stdout=printed,
                stderr=printed,
                pass_fds=[their_line.fileno()],
                start_new_session=True,
            )
        for descriptor, reader in ((self._pipe, self._read_output), (self._line.fileno(), self._read_line)):
            os.set_blocking(descriptor, False)
            self._loop.add_reader(descriptor, reader)
            stack.callback(self._loop.remove_reader, descriptor)
        self._line.setblocking(False)

    async def follow(self, order: bytes, seconds: float) -> None:
        with suppress(ConnectionError):
            await self._loop.sock_sendall(self._line, order)
        await asyncio.wait([self.gone], timeout=seconds)

    async def stop(self, seconds: float) -> None:
        if not self.gone.done():
            self._hang_up()
            await asyncio.wait([self.gone], timeout=seconds)
        report = self.report()
        if "pid" in report and "swept" not in report:  # the keeper itself was killed, or is stuck
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(int(report["pid"]), signal.SIGKILL)
        if self.gone.done():
            self._process.wait()
        for _ in range(16):  # all that a pipe can hold, and no more if something still writes to it
            if not self._read_output():
                break

    def report(self) -> dict[str, str]:
        return dict(line.split(" ", 1) for line in self._said.decode().split("\n")[:-1])

    def _hang_up(self) -> None:
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)

    def _read_line(self) -> None:
        try:
            said = self._line.recv(4096)
        except BlockingIOError:
            return
        except ConnectionError:
            said = b""
        self._said += said
        if not said:
            self._loop.remove_reader(self._line.fileno())
            self.gone.set_result(None)

    def _read_output(self) -> bool:
        try:
            chunk = os.read(self._pipe, 65536)
        except BlockingIOError:
            return False
        try:
            self._output.add(chunk)
        except Exception as fault:  # from the caller's functions; the event loop would swallow it
            self.fault = fault
        if self.fault or self._output.limit:
            self._hang_up()
        elif chunk:
            return True
        self._loop.remove_reader(self._pipe)
        return False


class _Output:
    """Masks first and cuts afterwards, so that no cut can split a secret."""

    def __init__(self, mask: Mask, on_output: Callable[[str], None] | None, limit_mb: int | None) -> None:
        self._mask, self._on_output, self._limit_mb = mask, on_output, limit_mb
        self._lag: int = 0 if mask is identity else getattr(mask, "longest", LONGEST_SECRET)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._waiting = self._head = self._tail = ""
        self._bytes = self._characters = 0
        self._pieces: list[str] = []
        self.limit: str | None = None

    def add(self, chunk: bytes) -> None:
        if self.limit:
            return
        self._bytes += len(chunk)
        self._waiting += self._decoder.decode(chunk)
        self._release()
        if self._limit_mb is not None and self._bytes > self._limit_mb * MEGABYTE:
            self.limit = f"Ended after printing more than {self._limit_mb:,} MB."
        elif len(self._waiting) > MEGABYTE:
            self.limit = "Ended because its output could not be cleared of secrets."

    def finish(self) -> str:
        if not self.limit:  # otherwise we stopped reading, perhaps in the middle of a secret
            self._keep(self._mask(self._waiting + self._decoder.decode(b"", final=True)))
        left_out = self._characters - len(self._head) - len(self._tail)
        gap = f"\n[... {left_out:,} characters left out ...]\n" if left_out else ""
        return self._head + gap + self._tail

    def whole(self) -> str | None:
        if self._characters <= OUTPUT_CHARACTERS:
            return None
        kept = "".join(self._pieces)
        left_out = self._characters - len(kept)
        return kept + f"\n[... {left_out:,} characters more, ending in ...]\n{self._tail}" * (left_out > 0)

    def _release(self) -> None:
        """Pass on what waits, up to a point where masking the two sides apart changes nothing."""
        cut = len(self._waiting) - self._lag
        if cut <= 0:
            return
        whole = self._mask(self._waiting)
        for _ in range(32):
            before = self._mask(self._waiting[:cut])
            if before + self._mask(self._waiting[cut:]) == whole:
                self._waiting = self._waiting[cut:]
                self._keep(before)
                return
            # The two maskings part where the split secret begins.
            cut -= max(1, len(before) - len(os.path.commonprefix([before, whole])))  # noqa: RUF071
            if cut <= 0:
                return

    def _keep(self, text: str) -> None:
        half = OUTPUT_CHARACTERS // 2
        room = half - len(self._head)
        self._head += text[:room]
        self._tail = (self._tail + text[room:])[-half:]
        if self._characters < WHOLE_CHARACTERS:
            self._pieces.append(text)
        self._characters += len(text)
        if text and self._on_output:
            self._on_output(text)
