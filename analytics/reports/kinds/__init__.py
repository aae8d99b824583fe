"""One module for each kind of report. Each asks the same questions as the dashboard, and lays out the answers."""
