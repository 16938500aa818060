"""Divide a batch's budget among the lives that are running."""

from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.usage import Budget

_MARGIN = 1.3


class _Pot:
    """One unit of the budget. What is `out` has been promised to running lives."""

    def __init__(self, most: int | None, spent: int) -> None:
        self.most, self.spent = most, spent
        self.out: dict[str, int] = {}

    def left(self) -> float:
        return (
            float("inf") if self.most is None else self.most - self.spent - sum(self.out.values())
        )

    def grant(self, name: str, had: int, likely: int, takers: int) -> int | None:
        if self.most is None:
            return None
        left = int(self.left())
        self.out[name] = min(left, max(left // takers, round(likely * _MARGIN) - had, 1))
        return had + self.out[name]

    def settle(self, name: str, more: int) -> None:
        self.out.pop(name, None)
        self.spent += more


class BatchBudget:
    """A share is enough for a whole life, if there is that much: whole lives beat many halves."""

    def __init__(self, budget: Budget, spent: Usage) -> None:
        self._calls, self._tokens = (
            _Pot(budget.calls, spent.calls),
            _Pot(budget.tokens, spent.tokens),
        )

    def lacks(self) -> str | None:
        """The budget that is all spent or promised, in words."""
        for unit, pot in (("call", self._calls), ("token", self._tokens)):
            if pot.left() <= 0:
                return f"{unit} budget of {pot.most:,}"
        return None

    def grant(self, name: str, had: Usage, likely: Usage, takers: int) -> Budget:
        """The most that a life may have cost in all, which `had` cost so much already."""
        return Budget(
            self._calls.grant(name, had.calls, likely.calls, takers),
            self._tokens.grant(name, had.tokens, likely.tokens, takers),
        )

    def settle(self, name: str, had: Usage, has: Usage) -> None:
        """Take back what a life has left of its share."""
        self._calls.settle(name, has.calls - had.calls)
        self._tokens.settle(name, has.tokens - had.tokens)
