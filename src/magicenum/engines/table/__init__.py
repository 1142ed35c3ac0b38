"""The loops with no compiler: one kernel that reads any plan from a table."""
