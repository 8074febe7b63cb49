"""`task import`: from a file that a person saved to tasks, all or nothing."""
