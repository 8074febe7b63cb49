"""What adds tasks by itself: schedules, events, inboxes and metrics."""
