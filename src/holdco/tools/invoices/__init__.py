"""Holding an invoice, as a role has read it, to its document, its own sums and its order."""
