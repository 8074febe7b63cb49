"""The founder's files."""
