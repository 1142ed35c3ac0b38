"""What a problem is: cells, values, equations and families. Imports nothing else of ours."""
