"""The classical constructions. `catalogue` lists them, and `choice` matches one to a request."""
