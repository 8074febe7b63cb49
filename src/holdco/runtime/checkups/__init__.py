"""What `holdco check` and `holdco doctor` find."""
