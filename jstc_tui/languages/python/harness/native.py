"""Calls into libraries that raise no audit event, and so are made to tell the guard themselves."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader, SourceFileLoader, SourcelessFileLoader
from types import ModuleType
from typing import Any

# Of clients that connect in C.
_OPENERS = {
    **dict.fromkeys(("psycopg2", "psycopg2cffi", "pyodbc", "pypyodbc", "pymssql", "pgdb", "turbodbc"), "connect"),
    **dict.fromkeys(("grpc", "grpc.aio"), "insecure_channel secure_channel"),
    "psycopg": "connect Connection.connect AsyncConnection.connect",
    "MySQLdb.connections": "Connection",
    "mysql.connector.connection_cext": "CMySQLConnection",
    "mariadb": "connect Connection ConnectionPool",
    "cx_Oracle": "connect Connection SessionPool",
    "oracledb": "connect connect_async create_pool create_pool_async",
    "ibm_db": "connect pconnect",
    "confluent_kafka.cimpl": "Producer Consumer _AdminClientImpl",
    "ldap.functions": "initialize",
    "pylibmc": "Client",
    "pycurl": "Curl",
    "curl_cffi.curl": "Curl",
    "zmq": "Socket.connect",
}
# They refuse all but a signed token or a password's hash, which search cannot make up.
_VERIFIERS = {
    **dict.fromkeys(("jwt", "jose.jwt"), "decode"),
    "bcrypt": "checkpw",
    "werkzeug.security": "check_password_hash",
    "passlib.context": "CryptContext.verify",
}


def _announced(original: Any, announce: Callable[[], None]) -> Any:
    if isinstance(original, classmethod):
        return classmethod(_announced(original.__func__, announce))
    if isinstance(original, type):  # one that is written in C cannot be changed
        members = {"__init__": _announced(original.__init__, announce), "__module__": original.__module__}  # type: ignore[misc]
        return type(original.__name__, (original,), members)

    @functools.wraps(original)
    def call(*args: Any, **keywords: Any) -> Any:
        announce()
        return original(*args, **keywords)

    return call


def install(connecting: Callable[[str, str], None], verifying: Callable[[str, str], None]) -> None:
    """Each is told the package and the name of the call."""
    calls = _OPENERS | _VERIFIERS

    def watch(module: ModuleType) -> None:
        for path in calls.get(module.__name__, "").split():
            cls, _, name = path.rpartition(".")
            owner = getattr(module, cls, None) if cls else module
            if original := inspect.getattr_static(owner, name, None):
                told = connecting if module.__name__ in _OPENERS else verifying
                announce = functools.partial(told, module.__name__.partition(".")[0], name)
                setattr(owner, name, _announced(original, announce))

    def watching(execute: Callable[[Any, ModuleType], None]) -> Callable[[Any, ModuleType], None]:
        def exec_module(loader: Any, module: ModuleType) -> None:
            execute(loader, module)
            watch(module)

        return exec_module

    for name in calls.keys() & sys.modules.keys():
        watch(sys.modules[name])
    for loader in (SourceFileLoader, SourcelessFileLoader, ExtensionFileLoader):
        loader.exec_module = watching(loader.exec_module)  # type: ignore[assignment]
