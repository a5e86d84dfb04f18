"""The protocol library and example rigs, as data."""
