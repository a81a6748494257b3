"""Run untrusted code in a confined fork of a warm interpreter. Knows nothing of marks.

    grader                    fork server (server.py)          a student's process (child.py)
    Worker  -- requests -->   imports once, then forks    -->  confines itself, runs the program
    Process <--- lease --->   kills the process group when
      |                       the lease closes, and says
      |                       how it ended
      |     <---------------------- channel --------------->   Channel
    Watcher   a thread: measures the group from outside, and may decide on forks and signals

Nothing of a student's passes through the server, whose memory every later student inherits.

Each way of confining is a class with the interface in confinement.py. Where there is no fork, there is no
server either: each process is a fresh, unconfined interpreter, and its channel is a pair of pipes.
"""

from autograder.sandbox.confinement import can_confine, container_closed
from autograder.sandbox.process import Process
from autograder.sandbox.protocol import Channel, Ended, SandboxFailure
from autograder.sandbox.worker import Worker, head_start

__all__ = [
    "Channel",
    "Ended",
    "Process",
    "SandboxFailure",
    "Worker",
    "can_confine",
    "container_closed",
    "head_start",
]
