"""The built-in procedures, as data files."""
