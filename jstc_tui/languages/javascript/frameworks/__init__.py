"""One plug-in for each framework: it finds the entry points, and names the driver that reaches them.

The drivers are in harness/frameworks/, and suite/driving.py prints their calls.
"""
