"""One plug-in for each framework. The harness runs the very expressions that a plug-in has tests show."""

from .base import Framework
from .click import Click
from .django import Django
from .fastapi import FastApi
from .flask import Flask

FRAMEWORKS: dict[str, Framework] = {one.name: one for one in (Flask(), FastApi(), Django(), Click())}
READY = " client"  # ends a driver's first argument where its second is a client already, and no application
MOUNTED = " router"  # the same where it is a router, which gets a bare application


def framework_of(word: object) -> tuple[Framework, bool]:
    """For a driver's first argument: the plug-in, and whether the client is ready made."""
    return FRAMEWORKS[str(word).partition(" ")[0]], str(word).endswith(READY)
