"""Detectors, and the queue of alerts that they feed."""
