"""What must stay inside a direction, and how its text is erased."""
