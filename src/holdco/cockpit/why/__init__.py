"""Why: a chain, its hand-offs side by side, and a run's input and transcript."""
