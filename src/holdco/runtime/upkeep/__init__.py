"""Looking after what is stored: what is derived from it, its backups, and its retention."""
