"""A session's journal, the state that its events fold into, and what can be read from that state.

Nothing here runs code or picks a step, so a session replays with no model and no project.
"""
