"""A terminal cockpit from which one person runs an AI holding."""
