"""Playing the sample on a clock that skips the waiting."""
