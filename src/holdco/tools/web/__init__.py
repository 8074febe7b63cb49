"""Reaching the web."""
