"""SurgAnt watches surgical video and says what has happened, what comes next and how long is left."""

from processing_surgant.errors import InputError

__all__ = ["InputError"]
