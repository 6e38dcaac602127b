"""Everything that is wrong with some input, so that one run tells it all."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from surgant import InputError

MAX_LISTED = 200


class Problems:
    """Collects messages, each of which names a place, a cause and a remedy."""

    def __init__(self) -> None:
        self._listed: list[str] = []
        self.count = 0

    @property
    def is_full(self) -> bool:
        """Whether no further problem would be listed, so that looking for more is wasted time."""
        return self.count > MAX_LISTED

    def add(self, message: str) -> None:
        """Record one problem. Past `MAX_LISTED`, they are only counted."""
        self.count += 1
        if not self.is_full:
            self._listed.append(message)

    @contextmanager
    def collecting(self, place: str = "") -> Iterator[None]:
        """Record an `InputError` from the block, and carry on after it."""
        try:
            yield
        except InputError as error:
            self.add(f"{place}: {error}" if place else str(error))

    def raise_if_any(self) -> None:
        """Raise one `InputError` that lists them."""
        if self.count == 1:
            raise InputError(self._listed[0])
        if self.count:
            title = f"The first {MAX_LISTED} problems:" if self.is_full else f"{self.count} problems:"
            raise InputError("\n  - ".join([title, *self._listed]))


def some_of(names: Iterable[str], shown: int = 5) -> str:
    """Return the first few names for a message, and how many more there are."""
    names = iter(names)
    first = ", ".join(islice(names, shown))
    more = sum(1 for _ in names)
    return f"{first} and {more} more" if more else first
