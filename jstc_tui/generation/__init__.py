"""Makes candidates and turns them into tests: scenarios and prompts for the model, `search/` for breadth, `keep/` for
assertions, `titles/` for names, and `triage/` for suspected bugs. It knows records and protocols, and no language.
"""
