"""The providers that answer a model call, and their prices."""
