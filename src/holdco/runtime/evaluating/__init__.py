"""Running trials: each is a task in a throwaway workspace, moved by a runtime like any other."""
