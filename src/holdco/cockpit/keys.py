"""Every key, declared once. The bindings, their Cyrillic twins and the help all come from here."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual.binding import Binding, BindingType
from textual.keys import Keys

DIALOG = "dialog"
_LATIN = "qwertyuiop[]asdfghjkl;'zxcvbnm,./" + 'QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?'
_CYRILLIC = "йцукенгшщзхъфывапролджэячсмитьбю." + "ЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮ,"
_SAME_PLACE = dict(zip(_LATIN, _CYRILLIC, strict=True)) | {"s": "ыі", "S": "ЫІ"}  # Russian, and Ukrainian
_IN_LATIN = {ord(twin): key for key, twins in _SAME_PLACE.items() for twin in twins if twin.isalpha()}
_WRITTEN = {"escape": "Esc", "enter": "Enter", "tab": "Tab", "pagedown": "PgDn", "pageup": "PgUp"}
_WRITTEN |= {"down": "↓", "up": "↑", "right": "→", "left": "←"}
_NAMED = {written.lower(): name for name, written in _WRITTEN.items()}
_NOT_TOLD_APART = ("ctrl+h", "ctrl+i", "ctrl+m")  # from Backspace, Tab and Enter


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
SCROLLING_WHILE_TYPING = {"down": "move(1)", "up": "move(-1)", "pagedown": "page(1)", "pageup": "page(-1)"}
COPY = Key("y", "Copy the selection's id, or the text in view", {"y": "app.copy"})
OWN_HELP = Key("?", "This help", {"?": "help"})  # of a screen that groups its keys itself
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
    Key("i", "Open the selected task: its steps, attempts, diff and cost", {"i": "command('open_task')"}),
    Key("B", "See the task board, of the selected direction or the holding", {"B": "command('task_board')"}),
    Key("o", "See the organisation chart, with grants and autonomy", {"o": "command('organisation')"}),
    Key("M", "See and correct what roles remember", {"M": "command('memory')"}),
    Key("S", "See spend over time, and runway", {"S": "command('spend')"}),
    Key("w", "Why: the chain behind a task, card or entry, or any id or file", {"w": "command('why')"}),
    COPY,
    Key("z", "Zoom the pane", {"z": "zoom"}),
    Key("/", "Filter the pane; the audit log, by field too", {"/": "command('filter')"}),
    Key("Esc", "Go back, or clear a filter, or show every direction again", {"escape": "back"}),
)
ACTING = (
    Key("a r", "Approve, reject the selected card", {"a": "command('approve')", "r": "command('reject')"}),
    Key("s", "Snooze the selected card", {"s": "command('snooze')"}),
    Key("t", "Tell the selected task or direction something", {"t": "command('note')"}),
    Key("c", "Ask the lead of the selected direction, or of the holding", {"c": "command('converse')"}),
    Key("R", "Revise the selected task, once it is done", {"R": "command('revise')"}),
    Key("e", "Edit the selected unit's file; take a task's files in hand", {"e": "command('edit')"}),
    Key("E", "Give the selected task's files back", {"E": "command('give_back')"}),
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
    Key(
        ": ctrl+p",
        "All commands; go to any task, card, role or direction",
        {": ctrl+p": "command('palette')"},
    ),
    Key("?", "This help", {"?": "command('help')"}),
    Key("q", "Quit", {"q ctrl+c ctrl+q": "command('quit')"}),
)
EVERYWHERE = (
    COPY,
    Key(": ctrl+p", "All commands; go to any task, card, role or direction", {": ctrl+p": "app.palette"}),
    Key("?", "This help", {"?": "app.help"}),
)
# Of the actions that a screen binds with no `Key`, where the name does not say it.
MEANINGS = {
    "leave": "Go back",
    "back": "Go back",
    "open": "Open the selection",
    "read": "Read the selection on the whole screen",
    "why": "Why: the chain behind it",
    "make_case": "Make a case of it",
    "toggle_whole": "Show briefings and tool results whole, or shortened",
    "fold_all": "Fold or unfold everything",
    "side_by_side": "See the hand-offs side by side",
    "follow": "Follow a phrase through the hand-offs",
    "next_turn": "Go to where the phrase next appears or is lost",
    "pin": "Pin the selection on the left",
    "input": "Read the run's exact input",
    "sides_down": "Scroll both sides down",
    "sides_up": "Scroll both sides up",
    "set": "Set the level and its limits",
    "revoke": "Revoke: the role asks you again",
    "evaluate": "Run cases",
    "compare": "Compare two set-ups",
    "cancel": "Cancel the selection",
}


def bind(actions: dict[str, str], meaning: str = "") -> list[BindingType]:
    """Priority bindings act before the next key is routed, so keys typed ahead reach the right place."""
    return [
        Binding(",".join(as_pressed(keys.split())), action, meaning, False, keys, priority=True, id=action)
        for keys, action in actions.items()
    ]


def bind_keys(keys: Iterable[Key]) -> list[BindingType]:
    return [binding for key in keys for binding in bind(key.actions, key.meaning)]


def key_of(command: str) -> str:
    """Its first key on the first screen, if it has one."""
    return _KEY_OF.get(f"command('{command}')", "")


def as_pressed(keys: Iterable[str], with_twins: bool = True) -> list[str]:
    """Textual's names for them, and for what the same keys give in a Cyrillic layout."""
    pressed = []
    for key in keys:
        modifier, letter = (key[:-1], key[-1]) if key[-2:-1] in ("", "+") else (key, "")
        pressed += [key, *(modifier + twin for twin in _SAME_PLACE.get(letter, "") * with_twins)]
    bindings = [("comma" if key == "," else key, "") for key in pressed]
    return [each.key for each in Binding.make_bindings(bindings)]


def in_latin(typed: str) -> str:
    """What the same keys give in the Latin layout."""
    return typed.translate(_IN_LATIN)


def named(written: str) -> str:
    """A key as the bindings name it, from how a hint or the founder writes it."""
    name = in_latin(written if len(written) == 1 else written.lower())
    return _NAMED.get(name, name)


def written(key: str) -> str:
    return _WRITTEN.get(key, key)


def is_key(name: str) -> bool:
    if len(name) == 1:
        return name.isprintable() and name != " "
    return name in {each.value for each in Keys} and name not in _NOT_TOLD_APART and not name.startswith("<")


def is_fixed(key: str) -> bool:
    """Esc, Enter, Tab, the arrows and Ctrl+C stay whatever is remapped, so there is always a way out."""
    return key == "ctrl+c" or len(key.removeprefix("ctrl+")) > 1


_KEY_OF = {call: keys.split()[0] for key in (*LOOKING, *ACTING) for keys, call in key.actions.items()}
