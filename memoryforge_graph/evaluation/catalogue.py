"""The experiments, by the names that `memoryforge eval` takes."""

from collections.abc import Callable

from memoryforge_graph.evaluation.companion.experiment import CompanionTest
from memoryforge_graph.evaluation.experiment import Experiment, Plan
from memoryforge_graph.evaluation.interview import Interview
from memoryforge_graph.evaluation.past.experiment import PastInterview
from memoryforge_graph.evaluation.personagym.experiment import Backbones, PersonaGym, ablations
from memoryforge_graph.evaluation.personagym.judge_test import JudgeTest
from memoryforge_graph.evaluation.simulatorarena.experiment import SimulatorArena

EXPERIMENTS: dict[str, Callable[[Plan], Experiment]] = {
    "personagym": PersonaGym,
    "ablations": ablations,
    "backbones": Backbones,
    "judge": JudgeTest,
    "simulatorarena": SimulatorArena,
    "interview": lambda plan: PastInterview(plan) if plan.past else Interview(plan),
    "companion": CompanionTest,
}
