"""Who must agree before a role acts, and how a role earns more."""
