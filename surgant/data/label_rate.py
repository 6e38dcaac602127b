"""Which of a command's label files `--label-fps` is meant for.

One command can read files that count frames at different rates, such as Cholec80's labels and a
recogniser's output. Where the length of a case is known, the rate that fits it is taken. Elsewhere the flag
goes to the files with the strongest claim. Files that it passes over are always named.
"""

import math
from dataclasses import dataclass, field
from enum import IntEnum

from surgant.data.problems import some_of
from surgant.times import CAMERA_RATES

USUAL_RATES = (0.5, 1, 2, 3, 4, 5, 6, 8, 10, 12, 12.5, 15, 20, *CAMERA_RATES)


class Claim(IntEnum):
    """What a file's numbers are if the flag is not for them, the strongest claim first."""

    FRAMES = 0  # of the case's video, or of no known rate
    SECONDS = 1  # whole numbers under a header that names no unit
    DATASET = 2  # frames at the rate that a dataset states


@dataclass
class LabelRate:
    """The flag, during one reading of a command's files. Claims weaker than `reach` are deferred."""

    fps: float | None = None
    reach: Claim = Claim.FRAMES
    is_used: bool = False
    deferred: set[Claim] = field(default_factory=set)
    _passed_over: dict[str, float] = field(default_factory=dict)

    def take(self) -> float | None:
        """Return the flag, for numbers that have no other reading."""
        self.is_used = True
        return self.fps

    def choose(
        self, source: str, own: float, claim: Claim, count: float = 0, duration: float | None = None
    ) -> float:
        """Return the flag or a file's `own` rate, for numbers that reach `count` in a case of `duration`."""
        if self.fps is None:
            return own
        if duration and count > 0:
            with_flag, without = (abs(math.log(count / rate / duration)) for rate in (self.fps, own))
            # A video may have been saved at another rate, so only a plain misfit overrules the flag.
            is_meant = with_flag <= without or (claim == Claim.FRAMES and (with_flag < 0.4 or without > 0.1))
        elif not (is_meant := claim <= self.reach):
            self.deferred.add(claim)
        if is_meant:
            self.is_used = True
            return self.fps
        return self.keep(source, own)

    def keep(self, source: str, own: float) -> float:
        """Return the rate of a file that the flag is not for."""
        if self.fps and own != self.fps:
            self._passed_over[source] = own
        return own

    def notes(self) -> list[str]:
        """Say where the flag was not applied."""
        notes = []
        for own in dict.fromkeys(self._passed_over.values()):
            sources = some_of((source for source, rate in self._passed_over.items() if rate == own), 3)
            unit = "seconds" if own == 1 else f"frames at {own:g} a second"
            notes.append(f"--label-fps {self.fps:g} is not applied to {sources}, read as {unit}.")
        if self.fps and not self.is_used and not notes:
            notes.append(f"--label-fps {self.fps:g} is not used, as no label file needs a frame rate.")
        return notes


def fitting_rate(count: float, duration: float) -> str:
    """Return the rate at which so many frames last so long: a usual one, if that is close."""
    exact = count / duration
    usual = min(USUAL_RATES, key=lambda rate: abs(rate - exact) / rate)
    return f"{usual:g}" if abs(usual - exact) <= 0.03 * usual else f"{exact:.3g}"
