"""Reading, writing and drawing squares."""
