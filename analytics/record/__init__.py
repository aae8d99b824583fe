"""The record itself: the files that came in, and the proof that nothing has changed since."""
