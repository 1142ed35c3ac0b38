"""Running a search: engines, pieces and threads."""
