"""The search algorithms, a folder each. `base` says what an engine offers, and `choose` lists them."""
