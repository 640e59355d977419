"""One adapter for each language, with what they share. An adapter parses, runs and prints.

In each, `analysis/` indexes sources, `reading/` turns code into cases, `harness/` runs them in the sandbox, and
`suite/` prints, edits and runs files of tests.

Analysers share `project_files`, `source_files`, `markdown` and `ignored`; runners share `worker` and `rehearsal`; and
suites share `naming`, `splicing` and `trials`.
"""
