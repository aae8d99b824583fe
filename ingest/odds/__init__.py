"""The exact odds of a rule set, and the price of each decision. No I/O."""
