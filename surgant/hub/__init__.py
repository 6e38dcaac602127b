"""Model cards, exports and publishing."""
