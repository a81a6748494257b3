"""A sandbox program that runs each message as Python, and replies with the repr of its last expression."""

import ast
import ctypes
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from autograder.sandbox import linux

MODULES = [ctypes, os, signal, socket, subprocess, sys, threading, time]


def warm():
    pass


def serve(channel):
    names = {module.__name__: module for module in MODULES}
    names.update(Path=Path, c=linux.call, channel=channel, __name__="__main__")
    main = vars(sys.modules["__main__"])
    main.update(names)
    while True:
        channel.send(evaluate(channel.receive(), main).encode())


def evaluate(source, names):
    statements = ast.parse(source).body
    last = statements.pop().value if isinstance(statements[-1], ast.Expr) else ast.Constant(None)
    try:
        exec(compile(ast.Module(statements, []), "<test>", "exec"), names)
        return repr(eval(ast.unparse(last), names))
    except Exception as error:
        return f"{type(error).__name__}: {error}"
