"""The judge's process: reads a request from one descriptor, and answers on it.

On a second it asks for what it may not start itself: host code, the GPU's runner, and a run of the solution.
A third leads to the simulator.
"""

import traceback
from functools import partial
from multiprocessing.connection import Connection

from worker.cudart.launcher import RemoteLauncher
from worker.engine import Buffer, Launch
from worker.judge.judging import Services, judge
from worker.judge.request import FOR_A_RUNNER, FOR_COSTS, FOR_HOST_TIME, FOR_OWN, FOR_REFERENCE, JudgeRequest
from worker.judge.timing import TimingServices, time_in_turn
from worker.model.errors import ExerciseError, WarpgradeError
from worker.model.profile import Profile
from worker.model.raw_findings import RawFinding
from worker.model.report import CaseResult
from worker.model.results import JudgeResult, SolutionCosts
from worker.sandbox.handover import take_over
from worker.simulator.remote import connect


def preload() -> None:
    for value in (RawFinding, CaseResult, Profile, Buffer, Launch, JudgeRequest, JudgeResult):
        value.model_rebuild()


def main(for_result: int, for_requests: int, for_simulator: int) -> int:
    grader: Connection = Connection(for_result)
    requests: Connection = Connection(for_requests)

    def runner() -> Connection:
        requests.send_bytes(FOR_A_RUNNER)
        return Connection(take_over(requests, 1)[0])

    def solution_costs() -> SolutionCosts:
        requests.send_bytes(FOR_COSTS)
        return SolutionCosts.model_validate_json(requests.recv_bytes())

    def use_program(*, is_reference: bool) -> None:
        requests.send_bytes(FOR_REFERENCE if is_reference else FOR_OWN)

    def host_seconds() -> float:
        requests.send_bytes(FOR_HOST_TIME)
        return float(requests.recv_bytes())

    services = Services(partial(connect, for_simulator), runner, RemoteLauncher(requests), solution_costs)
    request = JudgeRequest.model_validate_json(grader.recv_bytes())
    try:
        if request.task == "time":
            judged = time_in_turn(request, TimingServices(runner, services.launcher, use_program, host_seconds))
        else:
            judged = judge(request, services)
    except ExerciseError as error:
        judged = JudgeResult(failure=str(error), failure_for_staff=error.for_staff)
    except WarpgradeError as error:
        judged = JudgeResult(failure=str(error))
    except Exception as error:
        traceback.print_exc()
        judged = JudgeResult(failure=f"The judge broke down on this submission ({type(error).__name__}).")
    grader.send_bytes(judged.model_dump_json().encode())
    return 0
