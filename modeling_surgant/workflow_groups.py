"""What a case's metadata, such as its surgeon, says about its kind and pace before anything is seen."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from .workflow_chain import normalised
from .workflow_settings import Settings

Metadata = Mapping[str, object]  # one case's value in each column; an empty or absent one is unknown

NAMING = {"surgeon", "site", "hospital", "centre", "center", "room", "id", "code"}  # their numbers are names
MOST_CODES = 8  # a column with more different numbers than this is a quantity
ROUNDS = 10  # of EM


@dataclass(frozen=True, eq=False)
class Column:
    """The groups of one column: its values or, for a quantity or a date, its thirds."""

    name: str
    values: tuple[str, ...]
    edges: tuple[float, ...]  # between the thirds
    factors: np.ndarray  # (groups, kinds * paces): on the prior chance of each
    share: float  # of its say that it keeps beside a better column, which may tell the same

    @classmethod
    def of(cls, name: str, cases: Sequence[Metadata]) -> Column:
        """Find a column's groups. A value that only one case has would describe that case, so has none."""
        counts = Counter(value for case in cases if (value := _cell(case, name)))
        numbers = [number for value in counts.elements() if (number := _number(value)) is not None]
        if (
            NAMING.isdisjoint(name.split())
            and len(set(numbers)) > MOST_CODES
            and len(numbers) > 0.8 * counts.total()
        ):
            return cls(name, (), tuple(np.quantile(numbers, [1 / 3, 2 / 3]).tolist()), np.ones((3, 1)), 1)
        values = tuple(value for value, count in counts.most_common() if count > 1)
        return cls(name, values, (), np.ones((len(values), 1)), 1)

    def group(self, metadata: Metadata) -> int:
        """Return a case's group, or -1 for none."""
        value = _cell(metadata, self.name)
        if self.edges:
            return -1 if (number := _number(value)) is None else int(np.searchsorted(self.edges, number))
        return self.values.index(value) if value in self.values else -1


def columns_of(cases: Sequence[Metadata]) -> list[Column]:
    """Return the columns that tell some of the cases from others. Their factors are not yet learnt."""
    columns = [
        Column.of(name, cases) for name in sorted({metadata_key(name) for case in cases for name in case})
    ]
    return [column for column in columns if len({column.group(case) for case in cases}) > 1]


def fit_columns(
    cases: Sequence[Metadata],
    likelihoods: np.ndarray,
    prior: np.ndarray,
    settings: Settings,
    defining: str | None,
) -> list[Column]:
    """Return the columns that help to predict a case from the others in its group, best first.

    `likelihoods` is each case's, under each kind and pace, as (cases, kinds, paces). The groups of the
    `defining` column are the kinds, which are drawn towards everyone's already.
    """
    likelihoods, prior = likelihoods.reshape(len(cases), -1), prior.ravel()

    def score(factors: np.ndarray) -> float:
        return float(np.log((normalised(prior * factors) * likelihoods).sum(1)).sum())

    useful = []
    for column in columns_of(cases):
        groups = np.array([column.group(case) for case in cases])
        members = (groups == np.arange(len(column.factors))[:, None]).astype(float)
        worth = settings.defining_worth if column.name == defining else settings.group_worth
        chances = np.tile(prior, (len(members), 1))
        for _ in range(ROUNDS):
            own = normalised(chances[groups] * likelihoods)
            chances = normalised(members @ own + worth * prior)
        # Each case's factors without its own say, which is taken from the common prior lest it leak back.
        own = normalised(prior * likelihoods)
        others = normalised(
            (members @ own + settings.group_worth * prior)[groups] - own * (groups >= 0)[:, None]
        )
        held_out = np.where(groups[:, None] >= 0, others / prior, 1)
        if (gain := score(held_out) - score(np.ones(1))) > settings.column_gain:
            useful.append((gain, held_out, replace(column, factors=(chances / prior).round(5).clip(1e-5))))
    found: list[Column] = []
    so_far = np.ones(1)
    for _, held_out, column in sorted(useful, key=lambda each: -each[0]):
        shares = (0.0, 0.5, 1.0) if found and not _overlaps(column, found, cases) else (float(not found),)
        share = shares[int(np.argmax([score(so_far * held_out**share) for share in shares]))]
        so_far = so_far * held_out**share
        found.append(replace(column, share=share))
    return found


def _overlaps(column: Column, better: Sequence[Column], cases: Sequence[Metadata]) -> bool:
    """Return whether better columns already settle this one, as the surgeon does the hospital."""
    settled = {tuple(other.group(case) for other in better) for case in cases}
    return len({tuple(each.group(case) for each in (*better, column)) for case in cases}) == len(settled)


def prior_given(columns: Sequence[Column], metadata: Metadata, prior: np.ndarray) -> np.ndarray:
    """Return the chance of each kind and pace for a case. Unknown columns and values change nothing."""
    known = [(column, group) for column in columns if (group := column.group(metadata)) >= 0]
    for place, (column, group) in enumerate(known):
        prior = prior * column.factors[group].reshape(prior.shape) ** (column.share if place else 1)
    return prior / prior.sum()


def metadata_key(text: object) -> str:
    """Return what the spellings of a column's name, or of a value, share."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).replace("_", " ").split()).casefold()


def _cell(metadata: Metadata, column: str) -> str:
    spelt = column if column in metadata else next((n for n in metadata if metadata_key(n) == column), "")
    value = metadata.get(spelt)
    return "" if value is None else metadata_key(value)


def _number(value: str) -> float | None:
    with suppress(ValueError):
        return number if math.isfinite(number := float(value.replace(",", "."))) else None
    with suppress(ValueError):
        return date.fromisoformat(value[:10]).toordinal()
    return None
