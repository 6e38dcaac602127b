"""The narrative: a summary, then the course of the operation."""

from typing import NamedTuple

from surgant.analysis.content import Analysis
from surgant.report.course import tell_course
from surgant.report.phrases import Sentence
from surgant.report.summary import summarise


class Narrative(NamedTuple):
    """No language model writes any of it, so it cannot invent a finding."""

    summary: list[Sentence]
    course: list[Sentence]


def tell(analysis: Analysis) -> Narrative:
    """Return an analysis's narrative."""
    return Narrative(summarise(analysis), tell_course(analysis))
