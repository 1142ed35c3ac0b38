"""Counting without listing: a count is a coefficient of a polynomial, and is worked out modulo primes.

request ─cases→ plain counts ─reduction→ independent parts ─plan→ a method for each ─search→ pieces of residues
"""
