"""Finds a second column of the same labels, such as a recogniser's beside the truth, by its content."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from processing_surgant.procedure import label_key
from surgant import InputError
from surgant.data.importers.columns import Column
from surgant.data.importers.headings import LABEL_ROLES, PREDICTED, understand, words_of
from surgant.data.table import Table
from surgant.data.text import Row
from surgant.times import parse_number

_MAX_COLUMNS = 50
_MAX_PAIRS = 2000  # a column with more holds no labels
_ALWAYS_SEEN, _THEN_EVERY = 5000, 17  # rows
_LIKE_OUTPUT = re.compile(r"pred|argmax|top.?1|output|y.?hat|estimat|infer|guess", re.IGNORECASE)
_NEIGHBOURS = {"next", "previous", "prev", "last", "following", "preceding", "before", "after"}


def unrivalled(
    table: Table, rows: Iterable[Row], columns: Mapping[str, Column], predicted: bool
) -> Iterator[Row]:
    """Pass the rows on. After the last, refuse the table if another column could hold its labels."""
    header = table.header or [f"column {n + 1}" for n in range(len(table.cells(table.top[0][1])))]
    # A heading that says whose labels it holds leaves no doubt.
    labels = [at for role, (at, _, side) in columns.items() if role in LABEL_ROLES and not side]
    taken = {column.position for column in columns.values()}
    others = [
        at for at, cell in enumerate(header[:_MAX_COLUMNS]) if at not in taken and _may_rival(cell, predicted)
    ]
    pairs: dict[tuple[int, int], Counter[tuple[str, str]]] = {
        (a, b): Counter() for a in labels for b in others
    }
    for count, row in enumerate(rows):
        if pairs and (count < _ALWAYS_SEEN or not count % _THEN_EVERY):
            cells = row[1]
            for (label, other), seen in pairs.items():
                if len(seen) < _MAX_PAIRS and max(label, other) < len(cells):
                    seen[cells[label], cells[other]] += 1
        yield row
    for (label, other), seen in pairs.items():
        if _is_second_opinion(seen, predicted):
            right = "prediction" if predicted else "truth"
            raise InputError(
                f"{table.source}: {header[label]!r} and {header[other]!r} hold the same labels, and differ. "
                f"Call the one to read `{right}`, or delete the other."
            )
        if predicted and _LIKE_OUTPUT.search(header[other]) and _holds_classes(seen):
            raise InputError(
                f"{table.source}: {header[label]!r} and {header[other]!r} could each hold the predictions. "
                "Call the one to read `prediction`, or delete the other."
            )


def _may_rival(cell: str, predicted: bool) -> bool:
    if not words_of(cell).isdisjoint(_NEIGHBOURS):
        return False
    if not (heading := understand(cell)):
        return True
    is_open = not heading.side or (heading.is_hint and (heading.side == PREDICTED) == predicted)
    return is_open and heading.role in LABEL_ROLES


def _is_second_opinion(seen: Counter[tuple[str, str]], predicted: bool) -> bool:
    pairs: Counter[tuple[str, str]] = Counter()
    for (label, other), count in seen.items():
        if label and other:
            pairs[label_key(label), label_key(other)] += count
    labels, others = {label for label, _ in pairs}, {other for _, other in pairs}
    agreeing = sum(count for (label, other), count in pairs.items() if label == other)
    if 2 * pairs.total() < seen.total() or agreeing == pairs.total():
        return False
    if all(map(str.isdecimal, labels)):  # any column of small numbers shares some with ids
        is_alike = others <= labels and len(others) > 1 and 2 * agreeing >= pairs.total()
    else:
        is_alike = 2 * len(labels & others) >= len(others)
    # In a sheet of labels, a coarser or finer naming is no rival.
    return is_alike and (predicted or len(pairs) > max(len(labels), len(others)))


def _holds_classes(seen: Counter[tuple[str, str]]) -> bool:
    """Tell whether the other column has ids or names that are more than another spelling of the labels."""
    labels, others = {label for label, _ in seen}, {other for _, other in seen}
    are_scores = any(parse_number(other) is not None and not other.isdecimal() for other in others)
    is_few = 1 < len(others) <= 2 * len(labels) + 1
    return is_few and not are_scores and len(seen) > max(len(labels), len(others))
