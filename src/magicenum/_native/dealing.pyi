from array import array

class Dealer:
    items: array[int]
    is_stuck: bool
    def __init__(self, plan: object, seed: int) -> None: ...
    def deal(self, work: int) -> int: ...
