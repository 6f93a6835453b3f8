"""This module offers Gin Rummy as a PettingZoo environment, in which the agents take turns."""

from operator import index
from random import Random
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.sdk import DECK, CardSet, Rules
from arena.sdk.engine import Hand, IllegalMove
from arena.training.batch_arguments import is_one_hand
from arena.training.encoding import MOVE_COUNT, OBSERVATION_SIZE, HandEncoder
from arena.training.game import SeededGame, view_from

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "The environment needs PettingZoo: pip install 'gin-arena[pettingzoo]'", name=error.name
    ) from None

__all__ = ["GinRummyEnv"]

_AGENTS = ("player_0", "player_1")  # by seat


class GinRummyEnv(AECEnv):  # type: ignore[misc]
    """This is a PettingZoo environment in which your code plays both seats, turn by turn.

    The agent `player_0` moves first, and `player_1` deals first. `rules` is a preset's name or a
    `Rules`. An `episode` is a "game", which pays 1 and -1, or a "hand", which pays plus and minus
    its points.
    """

    metadata = {  # noqa: RUF012
        "name": "gin_arena_v1",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }
    """PettingZoo reads the environment's name and its render modes from here."""

    def __init__(
        self,
        rules: Rules | str = "standard",
        episode: Literal["game", "hand"] = "game",
        render_mode: Literal["ansi", "human"] | None = None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, "ansi", "human"):
            raise ValueError(f"The render modes are 'ansi' and 'human', not {render_mode!r}.")
        self.render_mode = render_mode
        self.possible_agents = list(_AGENTS)
        self.action_spaces = {agent: spaces.Discrete(MOVE_COUNT) for agent in _AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32),
                action_mask=spaces.Box(0, 1, (MOVE_COUNT,), np.int8),
            )
            for agent in _AGENTS
        }
        self._rules, self._one_hand, self._random = rules, is_one_hand(episode), Random()
        self._start()

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Return the agent's space of actions, which are the move numbers from 0 to 106."""
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """Return the space of the dictionaries that `observe` gives for the agent."""
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a new episode. A seed fixes this one and all that follow; `options` is ignored."""
        if seed is not None:
            self._random.seed(index(seed))
        self._start()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """Return the agent's `observation` and `action_mask`, as `encode` makes them."""
        seat = _AGENTS.index(agent)
        observation, mask = self._encoders[seat].encode(view_from(self._hand, seat))
        return {"observation": observation, "action_mask": mask.view(np.int8)}

    def step(self, action: SupportsIndex | None) -> None:
        """Make a move for the selected agent, or pass None once the episode is over.

        An action outside the mask raises IllegalMove and changes nothing.
        """
        if self._hand.showdown:
            self._was_dead_step(action)
            return
        if action is None:
            raise IllegalMove("answered None before the episode was over")
        game = self._game
        showdown = game.step(action)
        if showdown and self._one_hand:
            self._finish(showdown.winner, showdown.points)
        elif showdown and game.result:
            self._finish(game.result.winner, 1)
        elif showdown:
            self._follow_new_hand()
        self.agent_selection = _AGENTS[self._hand.turn]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Return the table as text with both hands face up, or print it in `human` mode."""
        hand, scores = self._hand, self._game.engine.scores
        lines = [
            f"{agent} ({score} points): {CardSet.from_mask(held)}"
            for agent, score, held in zip(_AGENTS, scores, hand.cards, strict=True)
        ]
        lines.append(f"pile: {' '.join(str(DECK[card]) for card in hand.pile)}")
        lines.append(f"stock: {len(hand.stock)} cards")
        if self.render_mode == "human":
            print(*lines, "", sep="\n")
            return None
        return "\n".join(lines)

    def close(self) -> None:
        """Do nothing, because the environment holds nothing that needs releasing."""

    def _start(self) -> None:
        self._game = SeededGame(self._random.getrandbits(64), self._rules)
        self._follow_new_hand()
        self.agents = list(_AGENTS)
        self.agent_selection = _AGENTS[self._hand.turn]
        self.rewards = dict.fromkeys(_AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(_AGENTS, 0.0)
        self.terminations = dict.fromkeys(_AGENTS, False)
        self.truncations = dict.fromkeys(_AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in _AGENTS}

    def _follow_new_hand(self) -> None:
        self._hand: Hand = self._game.engine.hand  # it has a showdown once the episode is over
        self._encoders = HandEncoder(), HandEncoder()

    def _finish(self, winner: int | None, reward: float) -> None:
        if winner is not None:
            self.rewards[_AGENTS[winner]] += reward
            self.rewards[_AGENTS[1 - winner]] -= reward
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(_AGENTS, True)
