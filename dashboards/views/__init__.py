"""One module for each noun. The app registers the `blueprint` of every module here."""
