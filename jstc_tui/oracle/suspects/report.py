"""A suspect as a Markdown bug report."""

from jstc_tui.domain.code import Function
from jstc_tui.domain.tests import Suspect
from jstc_tui.domain.text import markdown_code, markdown_text, safe


def report(suspect: Suspect, function: Function, code: str, fence: str = "") -> str:
    """`code` is the reproduction, and `fence` its language's name in Markdown."""
    evidence = suspect.evidence
    weight = "the project contradicts itself" if suspect.hard else "circumstantial"
    lines = [
        f"# Suspected bug in {markdown_text(function.name)}",
        "",
        markdown_text(suspect.reason),
        "",
        f"- Function: {markdown_text(function.file)}:{function.line}",
        f"- Kind: {suspect.kind}",
        f"- Evidence: {weight}" + (f", at {markdown_text(evidence.file)}:{evidence.line}" if evidence.file else ""),
    ]
    if suspect.votes:
        votes = ", ".join(f"{markdown_text(judge)}: {'bug' if is_bug else 'no bug'}" for judge, is_bug in suspect.votes)
        lines.append(f"- Votes of models: {votes}")
    lines.append(f"- Verdict: {suspect.verdict}")
    return "\n".join([*lines, "", "## Reproduction", "", markdown_code(safe(code), fence), ""])
