"""The tools that roles call. `offers.py` lists them all, and `tool_calls.py` answers a call."""
