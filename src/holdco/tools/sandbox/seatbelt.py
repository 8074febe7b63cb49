"""macOS: a command runs under a Seatbelt profile that denies whatever it does not name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from holdco.tools.processes import Finished, Mask
from holdco.tools.sandbox.launch import environment, home_in, launch, scratch, setups_home, write_aliases
from holdco.tools.sandbox.port import Command
from holdco.tools.sandbox.reach import Reach, hidden_and_pinned, real, toolchains

_SEARCH_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"

# Not all of /System: the founder's disk is mounted again under /System/Volumes.
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/opt/homebrew", "/nix/store", "/Applications/Xcode.app"),
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"),
    *("/Library/Apple", "/Library/Developer/CommandLineTools", "/Library/Frameworks", "/Library/Java"),
    *("/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select"),
)
_NOT_SYSTEM = ("/usr/local/etc", "/usr/local/var", "/opt/homebrew/etc", "/opt/homebrew/var")

# Other programs' environments can be read through sysctl and through process-info, and "deny default"
# is reported not to cover the second.
_FIXED_RULES = """\
(version 1)
(deny default)
(allow process-fork)
(allow process-exec)
(allow signal (target same-sandbox))
(deny process-info*)
(allow process-info* (target self))
(allow ipc-posix-sem)
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax") (sysctl-name "kern.hostname") (sysctl-name "kern.version")
  (sysctl-name "kern.maxfilesperproc") (sysctl-name "kern.ngroups") (sysctl-name "kern.usrstack64")
  (sysctl-name "sysctl.proc_translated") (sysctl-name "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read*
  (literal "/") (literal "/etc") (literal "/tmp") (literal "/var")
  (literal "/dev/random") (literal "/dev/urandom")
  (literal "/private/etc/localtime") (literal "/private/etc/passwd") (literal "/private/etc/group")
  (literal "/private/etc/protocols") (literal "/private/etc/services")
  (literal "/private/etc/ssl/openssl.cnf") (literal "/private/etc/apache2/mime.types"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd")
  (literal "/dev/stdin") (literal "/dev/stdout") (literal "/dev/stderr"))"""

_NETWORK_RULES = """\
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd"))
(allow file-read* (literal "/private/etc/hosts") (literal "/private/var/run/resolv.conf")
  (literal "/private/etc/ssl/cert.pem"))"""
# Homebrew's Node refuses to start if this exists and cannot be read.
_OPENSSL_SETTINGS = ("/usr/local/etc/openssl@3/openssl.cnf", "/opt/homebrew/etc/openssl@3/openssl.cnf")


@dataclass(frozen=True)
class Seatbelt:
    has_one_path: ClassVar[bool] = False
    program: str
    reach: Reach
    outer_env: Mapping[str, str] = field(default_factory=dict)  # for the probe's canary

    async def run(
        self, command: Command, mask: Mask, on_output: Callable[[str], None] | None = None
    ) -> Finished:
        async with scratch("home", "tmp", "bin") as root:
            write_aliases(root / "bin", self.reach.python)
            search_path = self.reach.search_path(root / "bin", _SEARCH_PATH)
            env = environment(
                command, real(command.folder), search_path, home_in(command, root), root / "tmp"
            )
            text, paths = profile(self.reach, command, root)
            argv = [self.program, "-p", text, *(f"-D{name}={path}" for name, path in paths.items())]
            argv += ["--", "/usr/bin/env", "-i", *(f"{name}={value}" for name, value in env.items())]
            return await launch(argv, self.outer_env, command, mask, on_output)


def profile(reach: Reach, command: Command, temporary: Path) -> tuple[str, dict[str, Path]]:
    """The profile and its parameters. Paths go in as parameters, so no file name can add a rule."""
    rules, parameters = [_FIXED_RULES], dict[str, Path]()

    def rule(verdict: str, match: str, paths: Iterable[Path | str]) -> None:
        filters = []
        for path in paths:
            name = f"P{len(parameters)}"
            parameters[name] = Path(path)
            filters.append(f'({match} (param "{name}"))')
        if filters:  # a rule with no filter would match everything
            rules.append(f"({verdict} {' '.join(filters)})")

    folder = real(command.folder)
    hidden, pinned = hidden_and_pinned(command)
    shown = [*reach.python_parts, *toolchains(reach, command), *setups_home(command).values()]
    homes = [command.setup_folder / "home"] if command.is_setup and command.setup_folder else []
    opened = [*map(Path, _SYSTEM), *shown, *homes, folder, temporary]
    # Of the rules that match, the last wins.
    rule("allow file-read* file-map-executable", "subpath", _SYSTEM)
    rule("deny file-read* file-map-executable", "subpath", [*_NOT_SYSTEM, *reach.private])
    rule("allow file-read*", "literal", _OPENSSL_SETTINGS)
    rule("allow file-read* file-map-executable", "subpath", shown)
    rule("allow file-read* file-write* file-map-executable", "subpath", [folder, temporary, *homes])
    rule("deny file-write*", "subpath", [folder / path for path in command.made])
    rule("allow file-write*", "subpath", [folder / path for path in command.scratch])
    rule("allow file-read-metadata", "literal", sorted({above for path in opened for above in path.parents}))
    rule("deny file-read* file-write* file-map-executable", "subpath", [folder / path for path in hidden])
    rule("deny file-write-unlink", "literal", [temporary, folder, *(folder / path for path in pinned)])
    rules += [_NETWORK_RULES] * command.has_network
    rules += [f'(allow network-outbound (remote ip "localhost:{port:d}"))' for port in command.ports]
    return "\n".join(rules), parameters
