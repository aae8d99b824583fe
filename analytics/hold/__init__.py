"""Hold, and why it is what it is. docs/hold.md has the formulas."""
