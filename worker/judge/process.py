"""The judge's process: reads a brief from one descriptor, and answers on it.

On a second it asks for host code to be started, and a third leads to the GPU's runner.
"""

import traceback
from multiprocessing.connection import Connection

from worker.errors import WarpgradeError
from worker.host.launcher import RemoteLauncher
from worker.judge.engine import Buffer, Launch
from worker.judge.judgement import judge
from worker.judge.messages import Brief, Judged
from worker.report.causes import Noticed
from worker.report.findings import Finding
from worker.report.model import CaseResult
from worker.report.profile import Profile


def preload() -> None:
    for value in (Finding, Noticed, CaseResult, Profile, Buffer, Launch, Brief, Judged):
        value.model_rebuild()


def main(*descriptors: int) -> int:
    pipes: list[Connection] = [Connection(descriptor) for descriptor in descriptors]
    grader, for_hosts, *card = pipes
    brief = Brief.model_validate_json(grader.recv_bytes())
    try:
        judged = judge(brief, card[0] if card else None, RemoteLauncher(for_hosts))
    except WarpgradeError as error:
        judged = Judged(failure=str(error))
    except Exception as error:
        traceback.print_exc()
        judged = Judged(failure=f"The judge broke down on this submission ({type(error).__name__}).")
    grader.send_bytes(judged.model_dump_json().encode())
    return 0
