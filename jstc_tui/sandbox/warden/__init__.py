"""Runs one command, confines it, and kills its whole tree at a limit or when the lifeline closes.

The warden is a process of its own so that it outlives a `kill -9` of jstc. The kernel's parent-death signal would not
do: it reaches only a direct child, and fires when the starting thread ends. It starts often, so it imports little, and
nothing of jstc: there, this is a top-level package.
"""
