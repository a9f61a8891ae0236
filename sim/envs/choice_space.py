"""The observations and actions of the rule files' choices, for the vector environment and for `Policy`.

They are the PettingZoo environment's: the choice and its facts, and then the seat's usual view.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.pilot import pilot_signatures
from bluffsim.sim.envs.choice_encoding import PILOT_ASKS, ChoiceEncoding
from bluffsim.sim.envs.encoding import Encoding, Features, flatten, layout


class ChoiceSpace(ChoiceEncoding):
    def __init__(self, ruleset: Ruleset, first_action: int) -> None:
        super().__init__(ruleset.rules.choices, pilot_signatures(ruleset, PILOT_ASKS), first_action)
        self._views: Encoding = ruleset.game.module("encoding").ENCODING(ruleset)
        self.fields, bounds = layout(self._with_view(self.features(None, []), self._views.sample()))
        self.size = len(bounds)

    def observation(self, question: ChoiceQuestion, draft: Sequence[int]) -> NDArray[np.float32]:
        return flatten(self._with_view(self.features(question, draft), question.usual_view()))

    def _with_view(self, features: Features, view: Any) -> Features:
        return features | {f"view {name}": part for name, part in self._views.features(view, []).items()}
