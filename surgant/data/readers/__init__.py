"""One module for each layout, with `recognises(folder) -> bool` and `read(folder, options) -> Corpus`."""
