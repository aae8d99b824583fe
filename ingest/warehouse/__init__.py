"""The DuckDB file: schema, migrations and the one writer."""
