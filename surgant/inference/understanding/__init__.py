"""What a question means: its task, its label and its number. Nothing here sees the video."""

from surgant.inference.understanding.interpreter import Interpreter, Meaning

__all__ = ["Interpreter", "Meaning"]
