"""The holding's rules: ideas, the life of each direction, experiments, reviews and money."""
