"""The digest that stored files use, for their checksums and for what gives their names of pieces a meaning."""


def digest(value: object) -> str:
    """The first 32 hexadecimal digits of the SHA-256 of the value, as JSON with sorted keys and no spaces."""
    import hashlib
    import json

    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:32]
