"""office/: the store as Markdown, for people and for git."""
