"""One finished case's analysis: what it holds, how it is made from scores, and its file."""

from surgant.analysis.content import Analysis, Forecasts, Part, TaskForecasts
from surgant.analysis.document import load_analysis, save_analysis

__all__ = ["Analysis", "Forecasts", "Part", "TaskForecasts", "load_analysis", "save_analysis"]
