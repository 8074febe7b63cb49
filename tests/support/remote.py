"""A real sshd on a free loopback port, with keys of its own, and logins to it in a tmux of its own."""

import getpass
import os
import shlex
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.holding import eventually

PROMPT = "remote>"
PRIVILEGE_FOLDER = Path("/run/sshd")  # root's sshd needs it, and its service would make it


@contextmanager
def sshd(folder):
    """Yields the words of a command that logs in."""
    for name in ("host", "client"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/client.pub\n"
        f"SetEnv HOME={folder}\nPidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\n"
        "AuthenticationMethods publickey\nDisableForwarding yes\n"
    )
    (folder / "ssh.conf").write_text(
        f"Port {port}\nUser {getpass.getuser()}\nIdentityFile {folder}/client\nIdentitiesOnly yes\n"
        f"IdentityAgent none\nUserKnownHostsFile {folder}/known\nGlobalKnownHostsFile none\nBatchMode yes\n"
    )
    log = folder / "sshd.log"
    with ExitStack() as stack:
        if os.getuid() == 0 and not PRIVILEGE_FOLDER.exists():
            PRIVILEGE_FOLDER.mkdir(0o755)
            stack.callback(PRIVILEGE_FOLDER.rmdir)
        server = stack.enter_context(
            subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", folder / "sshd.conf", "-E", log])
        )
        stack.callback(server.terminate)
        eventually(lambda: server.poll() is not None or (log.exists() and "listening" in log.read_text()))
        assert server.poll() is None, log.read_text()
        yield ["ssh", "-F", str(folder / "ssh.conf"), "-t", "127.0.0.1"]


class Login:
    """A shell over SSH, in a tmux server of its own, used only through keys and the screen."""

    def __init__(self, place, ssh, environment, columns=200, lines=60):
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", str(place)]
        variables = (f"{name}={value}" for name, value in (environment | {"PS1": f"{PROMPT} "}).items())
        shell = shlex.join(["exec", "env", *variables, "bash", "--norc", "--noprofile"])
        # Under a shell, since tmux continues a child of its own that has been stopped.
        self.tmux("new-session", "-d", "-x", columns, "-y", lines, f"{shlex.join([*ssh, shell])}; cat")
        self.tmux("set", "-s", "set-clipboard", "on")

    def __enter__(self):
        try:
            self.sees(PROMPT)
        except AssertionError:
            self.tmux("kill-server")
            raise
        pane = psutil.Process(int(self.tmux("display", "-p", "#{pane_pid}")))
        (self.client,) = pane.children()
        return self

    def __exit__(self, *_):
        with suppress(psutil.NoSuchProcess):
            self.client.kill()
        self.tmux("kill-server")

    def tmux(self, *words):
        return subprocess.check_output([*self._tmux, *map(str, words)], text=True)

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p")

    def press(self, *keys):
        for key in keys:
            time.sleep(0.8)  # a person's pace: a key that comes sooner may pass for a held one
            self.tmux("send-keys", key)

    def type(self, text):
        for letter in text:
            self.tmux("send-keys", "-l", letter)
            time.sleep(0.03)

    def run(self, command):
        self.tmux("send-keys", "-l", command + "\r")

    def sees(self, text):
        try:
            eventually(lambda: text in self.screen)
        except AssertionError:
            raise AssertionError(f"never saw {text!r}:\n{self.screen}") from None
