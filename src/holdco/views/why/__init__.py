"""Why something happened: its chain, the hand-offs along it, and each run's input and transcript."""
