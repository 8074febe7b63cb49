"""Calls of actions and of servers' tools: each is recorded first, and runs at most once."""
