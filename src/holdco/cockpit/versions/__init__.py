"""The versions screen and its dialogs."""
