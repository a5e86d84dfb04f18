"""Statistics from sessions and plain tables. Figures are kept apart, in `figures`."""
