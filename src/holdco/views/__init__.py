"""Typed read models, shared by the cockpit and the commands."""
