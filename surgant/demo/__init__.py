"""`surgant demo`: drawn operations, a model trained on them, and its answers about a new one."""
