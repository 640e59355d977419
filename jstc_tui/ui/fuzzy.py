"""Matching what the user types against names."""


def match(query: str, text: str) -> int | None:
    """A rank, lower for a better match, or None unless the query's letters appear in `text` in order."""
    query, text = query.lower().replace(" ", ""), text.lower()
    if query == text:
        return 0
    if (start := text.find(query)) >= 0:
        return 1 if start == 0 else 2
    position, gaps = -1, 0
    for letter in query:
        found = text.find(letter, position + 1)
        if found < 0:
            return None
        gaps += found - position - 1 if position >= 0 else 0
        position = found
    return 3 + gaps
