"""What a run is told. `duties.py` has each duty's brief."""
