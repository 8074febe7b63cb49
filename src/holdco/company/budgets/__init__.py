"""Grants, ceilings and reservations, and what happens when they run out."""
