"""The views beyond the first screen: tasks, the organisation, memory and spending."""
