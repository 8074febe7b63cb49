"""The four panes of the first screen, and the detail pane that follows them."""
