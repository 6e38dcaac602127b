"""Templates of the cards that are published with a checkpoint, and the rebuilt benchmark's card."""
