"""Cases, and the evaluations that run them."""
