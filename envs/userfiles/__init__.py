"""Reading the files that people type, export and save, and saying where one is wrong."""
