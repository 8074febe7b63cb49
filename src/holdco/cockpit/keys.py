"""Every key, declared once. The bindings, their Cyrillic twins and the help all come from here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from textual.binding import Binding, BindingType

_LATIN, _CYRILLIC = "qwertyuiopasdfghjklzxcvbnm", "йцукенгшщзфывапролдячсмить"
_SAME_PLACE = dict(zip(_LATIN + _LATIN.upper() + ":", _CYRILLIC + _CYRILLIC.upper() + "Ж", strict=True))


@dataclass(frozen=True)
class Key:
    shown: str
    meaning: str
    actions: dict[str, str]  # from keys, with spaces between them


MOVING = (
    Key("j k ↓ ↑", "Move down, up", {"j down": "move(1)", "k up": "move(-1)"}),
    Key("PgDn PgUp", "Move a page", {"pagedown": "page(1)", "pageup": "page(-1)"}),
    Key("g G", "Go to the first line, the last line", {"g home": "jump(-1)", "G end": "jump(1)"}),
)
LOOKING = (
    Key("1 2 3 4", "Go to a pane", {str(number): f"pane({number})" for number in range(1, 5)}),
    Key("Tab", "Go to the next pane; with Shift, back", {"tab": "cycle(1)", "shift+tab": "cycle(-1)"}),
    Key(
        "l h → ←",
        "Unfold, fold: a direction, or the cards held back",
        {"l right": "fold(True)", "h left": "fold(False)"},
    ),
    Key("Enter", "Open a task's live output, a card or an entry", {"enter": "open"}),
    Key("d", "Read the detail of the selection, on the whole screen", {"d": "detail"}),
    Key("w", "Why: the chain behind a task, card or entry, or any id or file", {"w": "command('why')"}),
    Key("y", "Copy the selection's id, or the text in view", {"y": "app.copy"}),
    Key("z", "Zoom the pane", {"z": "zoom"}),
    Key("/", "Search the audit log, by words and by field", {"/": "command('search')"}),
    Key("Esc", "Go back, or clear a search", {"escape": "back"}),
)
ACTING = (
    Key("a r", "Approve, reject the selected card", {"a": "command('approve')", "r": "command('reject')"}),
    Key("s", "Snooze the selected card", {"s": "command('snooze')"}),
    Key("t", "Tell the selected task or direction something", {"t": "command('note')"}),
    Key("c", "Ask the lead of the selected direction, or of the holding", {"c": "command('converse')"}),
    Key("R", "Revise the selected task, once it is done", {"R": "command('revise')"}),
    Key(
        "e E",
        "Take the selected task's files in hand; give them back",
        {"e": "command('take')", "E": "command('give_back')"},
    ),
    Key("b", "Change the selected unit's budget", {"b": "command('budget')"}),
    Key("x", "Close the selected direction or team", {"x": "command('close')"}),
    Key("n", "Add a task", {"n": "command('new_task')"}),
    Key("p", "Pause or resume the holding", {"p": "command('pause')"}),
    Key("v", "Compare and steer the directions, and see the ideas", {"v": "command('portfolio')"}),
    Key("m", "See the metrics: autonomy, speed, quality, cost", {"m": "command('metrics')"}),
    Key("V", "See each change to roles, workflows and rules; roll one back", {"V": "command('versions')"}),
    Key("u", "See and set what each role may do without you", {"u": "command('autonomy')"}),
    Key(
        "C T",
        "Make a case of the selected task; evaluate and compare",
        {"C": "command('make_case')", "T": "command('evaluations')"},
    ),
    Key(": ctrl+p", "All commands: stop, cancel a task, theme…", {": ctrl+p": "command('palette')"}),
    Key("?", "This help", {"?": "command('help')"}),
    Key("q", "Quit", {"q ctrl+c ctrl+q": "command('quit')"}),
)


def bind(actions: dict[str, str]) -> list[BindingType]:
    """Priority bindings act before the next key is routed, so keys typed ahead reach the right place."""
    return [
        Binding(",".join(_with_twins(keys.split())), action, id=action, priority=True, show=False)
        for keys, action in actions.items()
    ]


def bind_behind(actions: dict[str, str]) -> list[BindingType]:
    """For the app: they act on any screen but a dialog, unless it or a field takes the key."""
    return [replace(each, priority=False) for each in bind(actions) if isinstance(each, Binding)]


def bind_keys(keys: Iterable[Key]) -> list[BindingType]:
    return [binding for key in keys for binding in bind(key.actions)]


def _with_twins(keys: list[str]) -> Iterable[str]:
    for key in keys:
        yield key
        modifier, plus, letter = key.rpartition("+")
        if letter in _SAME_PLACE:
            yield modifier + plus + _SAME_PLACE[letter]
