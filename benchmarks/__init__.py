"""Pitwatch's measurements. `./run bench` runs them, and docs/performance.md holds the figures."""
