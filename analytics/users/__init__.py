"""Who may use the service, and the record of what they did."""
