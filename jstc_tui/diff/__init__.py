"""What a change really changed: the same inputs on two versions of a project.

`edits` finds what to aim at, and `counterparts` pairs the functions. `hunt` has search make inputs on each of the
`sides`, `trials` runs them on both, and `snapshots` compares. `findings` keeps a few small ones, and `wording` puts
them into words.
"""

from jstc_tui.diff.comparing import compare

__all__ = ["compare"]
