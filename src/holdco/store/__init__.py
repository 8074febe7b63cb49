"""SQLite: transactions, migrations, the journal and artifacts."""
