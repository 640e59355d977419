"""The user's use cases: `listing` reads their file, `stating` what each says, and `claims` what a test asserts.

`judging` holds the last two against each other.
"""
