"""Work on the founder's repository: its base, its branches, shipping and feedback."""
