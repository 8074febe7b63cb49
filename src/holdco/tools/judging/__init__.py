"""What each built-in check decides. `python -m` runs one, for tools/checks.py."""
