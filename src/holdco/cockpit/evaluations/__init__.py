"""Evaluations and comparisons, on screen."""
