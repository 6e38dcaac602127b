"""Questions and their true answers, made from a case's labels."""

from surgant.questions.case_questions import WRITTEN, CaseQuestions, Pair
from surgant.questions.export import question_set

__all__ = ["WRITTEN", "CaseQuestions", "Pair", "question_set"]
