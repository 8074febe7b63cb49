"""The one way in which holdco says no."""


class Refusal(Exception):
    """A stable code for scripts, and a sentence that says what to do."""

    def __init__(self, code: str, sentence: str) -> None:
        super().__init__(sentence)
        self.code = code
        self.sentence = sentence


def mistake(sentence: str) -> Refusal:
    """A tool call that a role got wrong. The sentence tells it how to put that right."""
    return Refusal("bad_tool_call", sentence)


def nearest(word: str, known: list[str]) -> str:
    """A sentence to append to a refusal: the nearest valid spelling, or the choices."""
    from difflib import get_close_matches

    if close := get_close_matches(word.lower(), known, n=1):
        return f" Did you mean {close[0]}?"
    more = ", ..." if len(known) > 12 else ""
    return f" Choose from: {', '.join(known[:12])}{more}." if known else ""
