"""Whatever opens over the first screen. These import the rules, so they load on first use."""
