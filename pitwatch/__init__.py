"""Pitwatch."""
