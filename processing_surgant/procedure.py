"""A kind of operation: its tracks, their labels, and each label's sentences."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError

FORMAT_VERSION = 1
PROCEDURE_FILE = "procedure.yaml"
INSTRUMENT = "instrument"
_COARSE_TO_FINE = ("phase", "step", "gesture")
_MAX_FILE_SIZE = 1_000_000
_MAX_DEPTH = 8


def label_key(text: str) -> str:
    """Return what a label's spellings share: case, spaces, underscores and a last dot do not count."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split()).rstrip(".")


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
            with Path(path).open("rb") as file:
                return cls.parse(file.read(_MAX_FILE_SIZE + 1), path)
        except OSError as error:
            raise InputError(
                f"{path} cannot be read: {error.strerror}. Check its name and rights."
            ) from error

    @classmethod
    def parse(cls, content: str | bytes, source: str | Path) -> Procedure:
        """Read the content of the procedure file `source`."""
        try:
            if len(content) > _MAX_FILE_SIZE:
                raise InputError(f"it is past the limit of {_MAX_FILE_SIZE // 10**6} MB. Shorten it.")
            return cls.from_dict(yaml.load(content, _PlainLoader))
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise InputError(
                f"{source}{line} is not valid YAML: {error.problem}. Indent with spaces, and put quotes "
                "around a text that holds a colon."
            ) from error
        except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
            raise InputError(f"{source} is not a usable procedure file: {error}") from error

    def save(self, path: str | Path) -> None:
        """Write the file that `load` reads."""
        Path(path).write_text(yaml.safe_dump(self.to_dict(), sort_keys=False, allow_unicode=True), "utf-8")

    @classmethod
    def from_dict(cls, data: Any) -> Procedure:
        """Build a procedure from a file's content, checking it."""
        data = _fields(data, "the file", ("format_version", "name", "tracks"))
        if str(data.get("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise InputError(f"it has format version {data['format_version']}. Upgrade surgant to read it.")
        tracks: dict[str, Track] = {}
        for track in (_track(*entry) for entry in _fields(data.get("tracks"), "`tracks`").items()):
            if tracks.setdefault(track.name, track) is not track:
                raise InputError(f"the track `{track.name}` is there twice. Keep one.")
        return cls(_text(data.get("name"), "`name`") or "operation", _with_phases(tracks))

    def to_dict(self) -> dict[str, Any]:
        """Return the file's content."""
        tracks = {
            name: {"exclusive": track.exclusive, "labels": dict(map(_label_entry, track.labels))}
            for name, track in self.tracks.items()
        }
        return {"format_version": FORMAT_VERSION, "name": self.name, "tracks": tracks}


class _PlainLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that `no` and `01` can be labels, and refuses what expands or hides."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        line = self.peek_event().start_mark.line + 1
        if self.check_event(yaml.AliasEvent):
            raise InputError(f"line {line} has a reference (*). Write it out, or put quotes around a text.")
        return super().compose_node(parent, index)

    def fetch_flow_collection_start(self, token_class: Any) -> None:
        if self.flow_level >= _MAX_DEPTH:
            raise InputError(f"line {self.line + 1} has too many brackets inside one another. Remove some.")
        super().fetch_flow_collection_start(token_class)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise InputError(f"line {key.start_mark.line + 1} repeats `{key.value}`. Keep one.")
            seen.add(key.value)
        return mapping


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


def _text(value: Any, place: str) -> str:
    if not isinstance(value or "", str):
        raise InputError(f"{place} must be one text. Put quotes around a text that holds a colon.")
    return (value or "").strip()


def _texts(value: Any, place: str) -> tuple[str, ...]:
    texts = value if isinstance(value, list) else [value] if value else []
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place} must be a list of texts. Put quotes around a text that holds a colon.")
    return tuple(texts)


def _label(name: str, body: Any) -> Label:
    lists = ("sentences", "aliases", "paper_sentences")
    body = _fields(body, f"the label `{name}`", (*lists, "phase"))
    texts = {key: _texts(body.get(key), f"`{key}` of `{name}`") for key in lists}
    if not label_key(name):
        raise InputError("a label has no name. Give it one.")
    return Label(name.strip(), phase=_text(body.get("phase"), f"`phase` of `{name}`") or None, **texts)


def _track(name: str, body: Any) -> Track:
    name = name.strip().casefold()
    if not label_key(name):
        raise InputError("a track has no name. Give it one.")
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


def _with_phases(tracks: dict[str, Track]) -> dict[str, Track]:
    """Spell each step's phase as the phase track does. Where that lists no labels, the steps supply them."""
    for track in tracks.values():
        if track.name != "step" and any(label.phase for label in track.labels):
            raise InputError(f"labels of `{track.name}` have a `phase`, which only those of `step` can have.")
    named = [label.phase for label in tracks["step"].labels if label.phase] if "step" in tracks else []
    if not named:
        return tracks
    phases = tracks.get("phase")
    if not phases or not phases.labels:
        phases = Track("phase", tuple({label_key(name): Label(name) for name in named}.values()))
    steps = []
    for step in tracks["step"].labels:
        phase = phases.find(step.phase or "")
        if step.phase and not phase:
            raise InputError(
                f"the phase `{step.phase}` of `{step.name}` is not in the track `phase`. Add it."
            )
        steps.append(replace(step, phase=phase.name if phase else None))
    return {**tracks, "phase": phases, "step": replace(tracks["step"], labels=tuple(steps))}
