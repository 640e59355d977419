"""A suspect as a Markdown bug report."""

import re

from jstc_tui.domain.code import Function
from jstc_tui.domain.tests import Suspect


def report(suspect: Suspect, function: Function, code: str, fence: str = "") -> str:
    """`code` is the reproduction, and `fence` its language's name in Markdown."""
    evidence = suspect.evidence
    weight = "the project contradicts itself" if suspect.hard else "circumstantial"
    lines = [
        f"# Suspected bug in `{function.name}`",
        "",
        suspect.reason,
        "",
        f"- Function: `{function.file}:{function.line}`",
        f"- Kind: {suspect.kind}",
        f"- Evidence: {weight}" + (f", at `{evidence.file}:{evidence.line}`" if evidence.file else ""),
    ]
    if suspect.votes:
        votes = ", ".join(f"{judge}: {'bug' if is_bug else 'no bug'}" for judge, is_bug in suspect.votes)
        lines.append(f"- Votes of models: {votes}")
    lines.append(f"- Verdict: {suspect.verdict}")
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", code))])
    return "\n".join([*lines, "", "## Reproduction", "", ticks + fence, code.strip("\n"), ticks, ""])
