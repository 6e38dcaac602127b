"""Both kinds of training, on `Trainer`."""
