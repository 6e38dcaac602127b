"""The sequence transformer's config as a sibling. Saving replaces this file with the real one."""

from configuration_surgant.configuration_sequence import SequenceConfig

__all__ = ["SequenceConfig"]
