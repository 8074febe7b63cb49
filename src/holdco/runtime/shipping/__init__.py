"""Sending a landed branch out, and bringing back what is said of it."""
