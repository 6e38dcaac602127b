"""A user's label files, a module a format. `read(path, findings)` tells whether it knew the file."""
