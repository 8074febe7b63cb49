"""Each change of the settings is a version, which is proposed, proved, kept or rolled back."""
