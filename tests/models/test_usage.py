"""A budget counts replies, and not the calls that might have given one."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from memoryforge_graph.errors import BudgetError, ModelError
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.usage import Budget, UsageMeter


@pytest.mark.parametrize(
    ("end_first_call", "raised"),
    [
        (lambda meter: meter.cancel_call(), type(None)),
        (lambda meter: meter.end_call("stage", Usage(calls=1)), BudgetError),
        (lambda meter: meter.halt(ModelError("It is down.")), ModelError),
    ],
)
def test_a_call_waits_to_see_whether_the_one_in_flight_spends_the_budget(end_first_call, raised):
    meter = UsageMeter(Budget(calls=1), [])
    meter.begin_call()
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(meter.begin_call)
        has_waited = not wait([second], timeout=0.05).done
        end_first_call(meter)
        assert (has_waited, type(second.exception())) == (True, raised)
