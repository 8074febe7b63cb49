"""The commands. They parse, call a rule or a view, and print."""
