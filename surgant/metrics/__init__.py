"""Scores of timelines, answers and words. `surgant.metrics.modules` wraps them as `evaluate.Metric`s."""
