"""Work on the founder's repository: preparing its base, its setup, and lending a task's files."""
