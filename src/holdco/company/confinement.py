"""Without a working sandbox no command runs, unless the founder has said that it may."""

from holdco.company import cards, gate, settings, tasks
from holdco.company.cards import Body, Kind
from holdco.company.privacy import personal_data
from holdco.names import HOLDING
from holdco.store.transaction import Tx

TOPIC = "sandbox"

OPTIONS = {
    "checks": "Run your own checks unconfined. They may run code that roles wrote, with all your access.",
    "everything": "Run roles' commands unconfined too. They can then reach your files, keys and network.",
}


def allows_unconfined(tx: Tx, task_id: int, is_check: bool, reason: str, remedy: str) -> bool:
    """If not, the task is parked behind the one sandbox card."""
    allowed = settings.current(tx).holding.unconfined
    has_personal_data = personal_data.globs_for(tx, task_id)
    if not has_personal_data and (allowed == "everything" or (allowed == "checks" and is_check)):
        return True
    if not (task := gate.at_work(tx, task_id)):
        return False
    if has_personal_data:
        sentence = f"Needs a sandbox, which alone can hide personal data. {remedy} Then run `holdco resume`"
        tasks.block(tx, task, TOPIC, sentence)
        return False
    if (earlier := cards.latest(tx, TOPIC)) and earlier.state == "rejected":
        tasks.block(tx, task, TOPIC, f"Needs a sandbox. {remedy} Then run `holdco resume`")
        return False
    body = Body(
        facts=f"{reason}\n{remedy}",
        question="Look for a sandbox again?",
        if_approved="holdco looks again. With an option, it sets `unconfined` in holding.toml instead.",
        if_rejected="Tasks that need a command stay blocked.",
        options=OPTIONS,
    )
    card = cards.raise_card(tx, Kind.SANDBOX, "irreversible", HOLDING, TOPIC, "Commands need a sandbox", body)
    cards.wait_for(tx, task, card)
    return False


def waits_for_sandbox(tx: Tx) -> bool:
    return tasks.any_wait_for(tx, TOPIC)


def sandbox_found(tx: Tx) -> None:
    cards.withdraw(tx, TOPIC, "there is a sandbox now")
    tasks.wake(tx, TOPIC)
