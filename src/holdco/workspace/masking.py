"""Secrets that were written into a settings file, and that no vault therefore knows by value."""

import re
from collections.abc import Callable
from typing import Any

from holdco.workspace.secrets import MASK

Mask = Callable[[str], str]

_CHANGED = f"{MASK} (changed)"
_WORD = r"(?:secret|token|passw(?:or)?d|api[-_]?key|access[-_]?key|credential|authorization)"
_OPAQUE_TABLES = ("env", "headers")
_DECLARING = {"secrets", "api_key", "urls"}
_SECRET_KEY = re.compile(rf"{_WORD}$|^key$", re.IGNORECASE)
_SECRET_OPTION = re.compile(rf"-{{1,2}}[\w-]{{0,40}}(?:{_WORD}|key|user)|-u", re.IGNORECASE)
_ADDRESS_KEYS = ("url", "base_url", "searxng")
# In each, the first group is kept and what follows it is masked.
_IN_TEXT = [
    re.compile(pattern)
    for pattern in (
        r"()\b(?:sk-|[sr]k_live_|gh[opsu]_|github_pat_|glpat-|xox[abp]-|hf_|AKIA|AIza|eyJ)[\w.-]{16,}",
        r"(://)[^\s/@]+(?=@)",
        r"(\b(?:Bearer|Basic) )(?=\S{0,80}\d)[\w.~+/=-]{8,}",
        rf"(?i)({_WORD}=|[?&](?:key|sig|signature|auth)=)[^\s&\"'{{$][^\s&\"']*",
        rf"(?i)({_WORD}(?:: | = | is )[\"']?)(?=\S{{0,80}}\d)[^\s\"']{{8,}}",
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----\s).+?(?=\s-----END|\Z)",
    )
]
_KEY_IN_ADDRESS = re.compile(r"(?<=[/=])(?=[\w:-]{0,80}\d)[\w:-]{20,}(?![\w.:-])")


def masked(value: Any, known: Mask, keys: tuple[str, ...] = ()) -> Any:
    """`known` masks the values of declared secrets."""
    if isinstance(value, dict):
        return {key: masked(inner, known, (*keys, key)) for key, inner in value.items()}
    if isinstance(value, list) and keys[-1] == "command" and _DECLARING.intersection(keys):
        return [*value[:1], *(MASK for _ in value[1:])]  # it may be no more than `echo` and the value
    if isinstance(value, list):
        return [
            MASK if isinstance(last, str) and _SECRET_OPTION.fullmatch(last) else masked(each, known, keys)
            for last, each in zip([None, *value], value, strict=False)
        ]
    if not isinstance(value, str):
        return value
    is_declaration = bool({"params", "outputs"} & {*keys[-2:-1]})  # these name a type
    if any(key in _OPAQUE_TABLES for key in keys[-2:-1]) or (
        _SECRET_KEY.search(keys[-1]) and not is_declaration
    ):
        return MASK
    text = known(value)
    for pattern in _IN_TEXT:
        text = pattern.sub(lambda found: found[1] + MASK, text)
    return _KEY_IN_ADDRESS.sub(MASK, text) if keys[-1] in _ADDRESS_KEYS else text


def masked_pair(old: Any, new: Any, known: Mask) -> tuple[Any, Any]:
    """A secret that has changed still shows as a change."""
    shown_old, shown_new = (each and masked(each, known) for each in (old, new))
    return shown_old, _marked(old, new, shown_old, shown_new)


def holds_mask(value: Any) -> bool:
    return MASK in repr(value)


def _marked(old: Any, new: Any, shown_old: Any, shown_new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _marked(old.get(key), new[key], shown_old.get(key), shown_new[key]) for key in new}
    if old == new or shown_old != shown_new:
        return shown_new
    if isinstance(new, list):
        return [*map(_marked, old, new, shown_old, shown_new)]
    return shown_new.replace(MASK, _CHANGED)
