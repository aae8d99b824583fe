"""One module for each pattern. Each turns tallies and findings into signals."""
