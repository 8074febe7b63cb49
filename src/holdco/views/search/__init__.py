"""Searching the journal: one query language, an index beside the store, and the export."""
