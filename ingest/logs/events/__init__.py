"""The event log: what a card-reading shoe or smart table saw, turned into the rows of a hand log."""
