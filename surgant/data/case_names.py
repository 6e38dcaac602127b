"""The spellings of one case's name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import Generic, TypeVar

from surgant.video.operations import CASE_WORDS
from surgant.video.parts import VIDEO_SUFFIXES

Item = TypeVar("Item")

# What a label file's name says about its content, as in `op1_phases.csv`.
_ROLE = (
    r"(?:(?:phase|step|gesture|tool|instrument|label|annotation|pred|prediction|timestamp|timeline|event"
    r"|result|output|export|segment)s?|predicted|gt|log|cvat)"
)
_ROLES = re.compile(rf"^(?:{_ROLE}(?:[ _.-]+|$))+|(?:[ _.-]+{_ROLE})+$", re.IGNORECASE)
_NUMBERED = re.compile(r"\D*(\d+)\D*")
_PREFIXED = re.compile(rf"(?:video|vid|{'|'.join(CASE_WORDS)})[ _-]*(\d+)", re.IGNORECASE)


def without_video_suffix(name: str) -> str:
    """Return `case 1` for `case 1.mp4`, and leave other dots alone."""
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and dot + suffix.casefold() in VIDEO_SUFFIXES else name


def without_role(stem: str) -> str:
    """Return `op1` for the label file `op1_phases`, and nothing for `annotations`."""
    return _ROLES.sub("", stem)


def media_name(location: str) -> str:
    """Return the name of the video at a path or URL from any system."""
    return without_video_suffix(PureWindowsPath(location).name)


@lru_cache(maxsize=4096)
def case_key(name: str) -> tuple[str, ...]:
    """Return what the spellings of one case share: `Case 1` is `case_1`, but `1_11` is not `11_1`."""
    folded = unicodedata.normalize("NFKC", without_video_suffix(name)).casefold()
    return tuple(re.findall(r"\d+|[^\d\s_-]", folded))


class ByCase(Generic[Item]):
    """Things that are named after cases, found under any spelling."""

    def __init__(self, named: Iterable[tuple[str, Item]]) -> None:
        self._padded: dict[tuple[str, ...], list[Item]] = defaultdict(list)
        self._unpadded: dict[tuple[str, ...], list[Item]] = defaultdict(list)
        self._numbered: dict[str, list[Item]] = defaultdict(list)
        for name, item in named:
            self._padded[case_key(name)].append(item)
            self._unpadded[_unpadded_key(name)].append(item)
            if number := _NUMBERED.fullmatch(without_video_suffix(name)):
                self._numbered[number[1].lstrip("0")].append(item)

    def spelt_as(self, spelling: str) -> list[Item]:
        """Return all that have this name. Leading zeros come second, as a spreadsheet turns 007 into 7."""
        return self._padded.get(case_key(spelling)) or self._unpadded.get(_unpadded_key(spelling), [])

    def matches(self, spelling: str) -> list[Item]:
        """Return all that this may name: else `12` stands for `case_12`, and `case_12` for `12`."""
        if found := self.spelt_as(spelling):
            return found
        name = without_video_suffix(spelling)
        if name != spelling and media_name(spelling) != name:  # a path
            return self.spelt_as(media_name(spelling))
        if (name := name.removesuffix(".0")).isdecimal():  # as pandas writes a column that has gaps
            return self._numbered.get(name.lstrip("0"), [])
        return self.spelt_as(number[1]) if (number := _PREFIXED.fullmatch(name)) else []

    def only(self, spelling: str) -> Item | None:
        """Return the match, if there is exactly one."""
        return found[0] if len(found := self.matches(spelling)) == 1 else None


def respelt(spellings: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """Return, for each spelling, the one of `names` that it stands for, or else itself."""
    known = ByCase((name, name) for name in names)
    return {text: text if text in names else known.only(text) or text for text in spellings}


def _unpadded_key(name: str) -> tuple[str, ...]:
    return tuple(token.lstrip("0") for token in case_key(name))
