"""A kind of operation: its tracks, their labels, and each label's sentences."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError

FORMAT_VERSION = 1
PROCEDURE_FILE = "procedure.yaml"
INSTRUMENT = "instrument"
_COARSE_TO_FINE = ("phase", "step", "gesture")


def label_key(text: str) -> str:
    """Return what the spellings of one label share: case, spaces and underscores do not count."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


@dataclass(frozen=True)
class Label:
    """One class of a track."""

    name: str
    sentences: tuple[str, ...] = ()  # the description, then its paraphrases
    aliases: tuple[str, ...] = ()
    phase: str | None = None  # of a step; a step without one keeps the phase that it interrupts
    paper_sentences: tuple[str, ...] = ()  # where `--preset paper` describes the label otherwise


@dataclass(frozen=True)
class Track:
    """One way of labelling time. An exclusive track has one label at a time; instruments overlap."""

    name: str
    labels: tuple[Label, ...]
    exclusive: bool = True

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The labels' names, in the order of the columns of every score array."""
        return tuple(label.name for label in self.labels)

    @cached_property
    def _by_key(self) -> dict[str, Label]:
        return {label_key(text): label for label in self.labels for text in (label.name, *label.aliases)}

    def find(self, spelling: str) -> Label | None:
        """Return the label with this name or alias, however it is spelt."""
        return self._by_key.get(label_key(spelling))


@dataclass(frozen=True)
class Procedure:
    """What can be said about one kind of operation. docs/own-cases.md describes its file."""

    name: str
    tracks: Mapping[str, Track]

    @cached_property
    def exclusive_tracks(self) -> tuple[str, ...]:
        """The tracks with one label at a time: phase, step, gesture, then any others."""
        names = [name for name, track in self.tracks.items() if track.exclusive]
        known = [name for name in _COARSE_TO_FINE if name in names]
        return (*known, *(name for name in names if name not in known))

    @classmethod
    def load(cls, path: str | Path) -> Procedure:
        """Read a procedure file."""
        try:
            # Every scalar stays text: a label called `no` or `01` is not a boolean or a number.
            return cls.from_dict(yaml.load(Path(path).read_bytes(), yaml.BaseLoader))
        except (OSError, yaml.YAMLError, RecursionError, InputError) as error:
            raise InputError(f"{path} is not a usable procedure file: {error}") from error

    def save(self, path: str | Path) -> None:
        """Write the file that `load` reads."""
        Path(path).write_text(yaml.safe_dump(self.to_dict(), sort_keys=False, allow_unicode=True), "utf-8")

    @classmethod
    def from_dict(cls, data: Any) -> Procedure:
        """Build a procedure from a file's content, checking it."""
        data = _fields(data, "the file", ("format_version", "name", "tracks"))
        if str(data.get("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise InputError(f"it has format version {data['format_version']}. Upgrade surgant to read it.")
        tracks = [_track(name, body) for name, body in _fields(data.get("tracks"), "`tracks`").items()]
        return cls(str(data.get("name") or "operation"), {track.name: track for track in tracks})

    def to_dict(self) -> dict[str, Any]:
        """Return the file's content."""
        tracks = {
            name: {"exclusive": track.exclusive, "labels": dict(map(_label_entry, track.labels))}
            for name, track in self.tracks.items()
        }
        return {"format_version": FORMAT_VERSION, "name": self.name, "tracks": tracks}


def _label_entry(label: Label) -> tuple[str, dict[str, Any]]:
    given = {key: value for key, value in vars(label).items() if value and key != "name"}
    return label.name, {
        key: list(value) if isinstance(value, tuple) else value for key, value in given.items()
    }


def _fields(value: Any, place: str, allowed: Iterable[str] | None = None) -> dict[str, Any]:
    if not isinstance(value or {}, dict):
        raise InputError(f"{place} must hold `name: value` lines.")
    if allowed is not None and (unknown := sorted(set(value or {}) - set(allowed))):
        raise InputError(f"{place} has the unknown entry `{unknown[0]}`. Use {', '.join(allowed)}.")
    return value or {}


def _texts(value: Any, place: str) -> tuple[str, ...]:
    texts = value if isinstance(value, list) else [value] if value else []
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place} must be a list of texts. Put quotes around a text that holds a colon.")
    return tuple(texts)


def _label(name: str, body: Any) -> Label:
    lists = ("sentences", "aliases", "paper_sentences")
    body = _fields(body, f"the label `{name}`", (*lists, "phase"))
    texts = {key: _texts(body.get(key), f"`{key}` of `{name}`") for key in lists}
    return Label(name, phase=str(body.get("phase") or "") or None, **texts)


def _track(name: str, body: Any) -> Track:
    name = name.strip().casefold()
    body = _fields(body, f"the track `{name}`", ("exclusive", "labels"))
    exclusive = str(body.get("exclusive", name != INSTRUMENT)).casefold()
    if exclusive not in ("true", "false"):
        raise InputError(f"`exclusive` of the track `{name}` must be true or false.")
    entries = body.get("labels")
    if isinstance(entries, list):
        entries = dict.fromkeys(_texts(entries, f"`labels` of `{name}`"))
    labels = tuple(_label(*entry) for entry in _fields(entries, f"`labels` of `{name}`").items())
    track = Track(name, labels, exclusive == "true")
    for label in labels:
        for spelling in (label.name, *label.aliases):
            if (other := track.find(spelling)) and other is not label:
                raise InputError(f"`{spelling}` names both `{label.name}` and `{other.name}`. Keep one.")
    return track
