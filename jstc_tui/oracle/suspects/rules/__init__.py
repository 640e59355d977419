"""Rules that need no stated result. Each is tried on calls that search found, and on variations of those."""

from jstc_tui.oracle.suspects.rules import consistency, edges, sharing
from jstc_tui.oracle.suspects.rules.samples import Rule

# Where two find the same fault, the earlier one reports it.
RULES: dict[str, Rule] = {
    rule.kind: rule
    for rule in (
        sharing.COPY,
        sharing.ARGUMENT,
        consistency.HASH,
        consistency.ORDER,
        consistency.NORMAL_FORM,
        consistency.LETTER_CASE,
        edges.EDGE_CASE,
        edges.ERROR,
        edges.ACCIDENT,
        sharing.GLOBAL,
        sharing.REPEAT,
    )
}
