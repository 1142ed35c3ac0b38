"""Arranging the values that the clues leave: estimates, nearly uniform samples, and completions without proofs."""
