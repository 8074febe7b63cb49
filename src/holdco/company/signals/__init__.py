"""Measurements from outside, the ways in which they come in, and forecasts of them."""
