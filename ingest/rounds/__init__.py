"""Rows become rounds here, and rounds get their verdicts."""
