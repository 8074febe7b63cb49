"""The screen. It shows views and calls rules, and holds no rule itself."""
