"""The semantic groups that the words right beside a name speak for."""

import re

from ontolift.text.word_lists import listed_phrases

_REACH = 24
_WORD = re.compile(r"[a-z]+")


def _groups_by_cue(side: str) -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {}
    for heading, cues in listed_phrases("group_cues").items():
        for cue in cues if heading.startswith(side) else ():
            groups.setdefault(cue, set()).add(heading.split()[1])
    return groups


_GROUPS_BEFORE, _GROUPS_AFTER = _groups_by_cue("before"), _groups_by_cue("after")


def cued_groups(text: str, start: int, end: int) -> list[str]:
    """The groups that the one or two words on either side speak for."""
    before = _WORD.findall(text[max(0, start - _REACH) : start].lower().rpartition(". ")[2])[-2:]
    after = _WORD.findall(text[end : end + _REACH].lower().partition(". ")[0])[:2]
    return [*_cued(_GROUPS_BEFORE, before, before[-1:]), *_cued(_GROUPS_AFTER, after, after[:1])]


def _cued(groups: dict[str, set[str]], two: list[str], one: list[str]) -> set[str]:
    return groups.get(" ".join(two)) or groups.get(" ".join(one)) or set()
