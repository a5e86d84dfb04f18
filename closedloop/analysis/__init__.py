"""Statistics from sessions and plain tables. Figures and the report are kept apart, in `figures` and `report`."""
