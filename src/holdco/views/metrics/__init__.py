"""Whether the organisation earns its cost. `report.py` is the way in."""
