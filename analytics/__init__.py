"""Questions asked of the warehouse."""
