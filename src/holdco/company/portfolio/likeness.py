"""Whether two wordings are one idea, and two citations one source.

Code can see only order, inflection and padding. One word in place of another may be the whole difference,
as between dentists and lawyers, so a paraphrase is left to the analyst, who is shown the known ideas.
"""

import re
from functools import lru_cache

from holdco.company.memory_index import stems

PADDED = 0.6  # a wording repeats another if it holds all of that one's words, and they are this much of it
UNRELATED = 0.2  # hypotheses with less than this in common tell two similar titles apart
_FILLERS = (
    "a an the and or of for to in on at by with about from that who will is are be their its "
    "и или в во на для по о об с со к у из за от до про что кто как будет будут свой их"
)


def are_one_idea(title: str, hypothesis: str, other_title: str, other_hypothesis: str) -> bool:
    claim, other_claim = words(hypothesis), words(other_hypothesis)
    if _repeats(claim, other_claim):
        return True
    name, other_name = words(title), words(other_title)
    differ = claim and other_claim and len(claim & other_claim) < UNRELATED * len(claim | other_claim)
    return _repeats(name, other_name) and (name == other_name or not differ)


def plain_source(source: str) -> str:
    """Empty if it cites nothing."""
    bare = re.sub(r"https?://(www\.)?|\bwww\.|[?&]utm_\w+=[^&\s]*|(?<=[\w/])#\S*", "", source.casefold())
    return "".join(filter(str.isalnum, bare))


def _repeats(one: frozenset[str], other: frozenset[str]) -> bool:
    short, long = sorted((one, other), key=len)
    return short <= long and len(short) > PADDED * len(long)


@lru_cache(maxsize=8192)
def words(text: str) -> frozenset[str]:
    every = frozenset(stems(text.replace("++", "plusplus").replace("#", "sharp")))
    return every - frozenset(stems(_FILLERS)) or every
