"""Logs in, judged rounds stored."""

__version__ = "0.1.0"
