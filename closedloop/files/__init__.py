"""Read the files that users write: TOML descriptions and tables."""
