"""Trains a recogniser and the workflow model that it feeds. `fit.py` has the order of the steps."""
