"""The floor, a table, a dealer or a player over a period, put together from hold, findings and alerts."""
