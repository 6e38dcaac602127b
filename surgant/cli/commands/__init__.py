"""One module a command, named after it: a docstring, `add_arguments(parser)` and `run(arguments)`."""
