"""Scores one case: its targets, a system's predictions, and the one scorer that compares them."""
