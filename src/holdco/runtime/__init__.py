"""What keeps work moving: the dispatcher, the run loop and the gate."""
