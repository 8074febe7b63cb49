from holdco.tools.checks import run_check


def outcome(check, files, sources=None):
    """Runs a built-in check on texts or bytes by name."""

    def reader(contents):
        return {name: each.encode() if isinstance(each, str) else each for name, each in contents.items()}.get

    return run_check(check, reader(files), reader(files if sources is None else sources))
