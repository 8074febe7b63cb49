"""`holdco notify ...`"""

import click

from holdco.cli.context import open_desk
from holdco.cli.output import say
from holdco.refusal import Refusal


@click.group()
def notify() -> None:
    """Being told of new cards and stops."""


@notify.command()
def test() -> None:
    """Send a message to every channel under [notify] now, even in quiet hours."""
    import asyncio

    from holdco.company import notifications, settings
    from holdco.runtime.notifier import deliver

    desk, failed = open_desk(), []
    holding = desk.act(settings.current).holding
    if not (channels := notifications.channels_of(holding.notify)):
        raise Refusal(
            "no_channel",
            "Nothing is set up to be notified. In holding.toml, under [notify], write bell = true or "
            'urls.phone = { env = "HOLDCO_PHONE_URL" }.',
        )
    for channel in channels:
        notification = notifications.Notification(
            channel, f"{holding.name}: a test", "New cards and stops will arrive here."
        )
        problem = asyncio.run(deliver(notification, holding.notify, desk.vault, desk.workspace.root))
        say(f"{channel}: {problem or 'Sent.'}")
        if problem:
            failed.append(channel)
        else:
            desk.act(notifications.note_working, notification)
    if failed:
        raise Refusal("not_notified", f"The test did not reach {', '.join(failed)}.")


COMMANDS = [notify]
