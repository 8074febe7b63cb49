"""A direction's lead: its roadmap, what wakes it, what it is told and what it decides."""
