"""What an environment rewards and ends on, in the form that the native code reads."""

import re
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]

# A quoted text, or a name that is no field, no register and no part of a number.
_TEXT_OR_NAME = re.compile(r""""(?:\\.|[^"\\])*"|(?<![\w.$])(?<!->)[A-Za-z_]\w*""")


@dataclass
class Rules:
    variables: dict[str, str] = field(default_factory=dict)
    """Further names for expressions, each with the expression that it stands for."""
    expressions: list[str] = field(default_factory=list)
    rewards: list[Json] = field(default_factory=list)
    reward_per_frame: float = 0.0
    ending: Json = field(default_factory=lambda: {"any": []})
    button_groups: list[list[list[str]]] | None = None
    """Of each group's buttons, only these combinations count."""
    crop: tuple[int, ...] = (0, 0, 0, 0)

    def expanded(self, expression: str) -> str:
        """With each of `variables` written out."""
        return _TEXT_OR_NAME.sub(lambda found: self.variables.get(found[0], found[0]), expression)

    def measure(self, expression: str, is_increase: bool, operation: str | None = None, reference: float = 0) -> Json:
        if expression not in self.expressions:
            self.expressions.append(expression)
        return {
            "expression": self.expressions.index(expression),
            "is_increase": is_increase,
            "operation": operation,
            "reference": reference,
        }

    def reward_increase_of(self, expression: str) -> None:
        """In place of any other reward."""
        self.rewards = [{"measure": self.measure(self.expanded(expression), True), "gain": 1, "loss": 1}]
        self.reward_per_frame = 0.0

    def end_on(self, condition: str) -> None:
        """In place of any other ending."""
        self.ending = {"positive": self.measure(self.expanded(condition), False, "nonzero")}

    def as_json(self, buttons: list[str]) -> Json:
        def bits(names: list[str]) -> int:
            return sum(1 << buttons.index(name) for name in set(names))

        groups = self.button_groups
        return {
            "expressions": self.expressions,
            "rewards": self.rewards,
            "reward_per_frame": self.reward_per_frame,
            "ending": self.ending,
            "button_groups": groups and [[bits(it) for it in group if set(it) <= set(buttons)] for group in groups],
        }
