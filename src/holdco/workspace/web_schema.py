"""What holding.toml may say of the web."""

from holdco.workspace.fields import Table


class Web(Table):
    pass
