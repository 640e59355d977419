"""Decides what to do next, and does it one step at a time.

`policy` picks a step from the session's state, `machine` takes it, and `steps/` holds what each one does. `models` runs
a request beside the steps. Views hold a `session.Session`, whose parts are the machine, `history` for going back,
`steering` for the user's advice, and `authoring` for their own tests.
"""
