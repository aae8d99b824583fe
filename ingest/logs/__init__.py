"""One reader per format; all yield the same rows."""
