"""What roles do to the outside world: files, commands and actions."""
