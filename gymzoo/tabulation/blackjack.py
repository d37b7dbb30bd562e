"""Gymnasium's Blackjack keeps every card in order, which makes hundreds of millions of states.

Its rules ask only for a hand's total, its ace and whether it is a natural. So the search gets one
hand of each kind, and a dealer who draws nothing until the player sticks, which with an endless
deck changes no probability. The real `step` still settles each hand, and checks the result.
"""

import collections
import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from gymnasium.envs.toy_text import blackjack as rules

from gymzoo.inspection import layers
from gymzoo.inspection.layers import Env

Hand = tuple[int, ...]


def _typical(hand: Any) -> Hand:
    """A hand that the rules cannot tell from this one. They only add up the cards past an ace."""
    if rules.is_natural(hand):
        return 1, 10
    return (1, sum(hand) - 1, 0) if 1 in hand else (sum(hand), 0)


@functools.cache
def _final_hands(hand: Hand, deck: Hand) -> dict[Hand, float]:
    if rules.sum_hand(hand) >= 17:
        return {hand: 1.0}
    chances: dict[Hand, float] = collections.defaultdict(float)
    for card in deck:
        for final, p in _final_hands(_typical([*hand, card]), deck).items():
            chances[final] += p / len(deck)
    return chances


class Blackjack(rules.BlackjackEnv):
    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        self.dealer = [rules.draw_card(self.np_random)]
        self.player = [*_typical(rules.draw_hand(self.np_random))]
        return self._get_obs(), {}

    def step(self, action: Any) -> Any:
        shown = self.dealer[0]
        if not action:
            hands = _final_hands((shown,), tuple(rules.deck))
            self.dealer = [*[*hands][self.np_random.choice(len(hands), p=[*hands.values()])]]
        _, *outcome = super().step(action)
        self.dealer, self.player = [shown], [*_typical(self.player)]
        return self._get_obs(), *outcome


@contextlib.contextmanager
def summarised(env: Env) -> Iterator[None]:
    """Only under wrappers that are Gymnasium's own, since another might look at the cards."""
    inner: Any = env.unwrapped
    stock = all(
        type(x).__module__.startswith(("gymnasium.", "gymzoo.")) for x in layers.layers_of(env)
    )
    if type(inner) is not rules.BlackjackEnv or not stock or layers.alteration(inner, ()):
        yield
        return
    inner.__class__ = Blackjack
    try:
        yield
    finally:
        inner.__class__ = rules.BlackjackEnv
