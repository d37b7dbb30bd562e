"""Training on a Gymnasium vector environment."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inspection.layers import VectorEnv
from gymzoo.inspection.vectors import get_unbatched
from gymzoo.loop.encoded_env import EncodedEnv
from gymzoo.loop.lockstep import Lockstep, VectorLockstep
from gymzoo.loop.log import Log
from gymzoo.running.copies import SessionOfCopies
from gymzoo.running.session import NEW_EPISODE, Bookmark, logger, stands_at


class VectorSession(SessionOfCopies):
    def __init__(self, agent: Any, env: VectorEnv, log: Log) -> None:
        self.vector = get_unbatched(env)
        super().__init__(agent, self.vector.copies, log)
        self.vector.share_statistics(agent._history.statistics)

    def start(self, seed: int | None) -> None:
        with self.vector.standardise_sub_envs():
            self.vector.reset(checks.optional_seed(seed))
        super().start(None)
        for _, is_resetting in zip(self._each(), self.vector.resetting.tolist()):
            self.log.between_episodes = is_resetting

    @contextlib.contextmanager
    def holding(self) -> Iterator[Callable[[int, int], None]]:
        with self.vector.standardise_sub_envs(), super().holding() as run:
            yield run

    def return_to(self, bookmark: Bookmark, seed: int | None = None) -> None:
        self._check_copies(bookmark)
        if all(map(stands_at, self.vector.copies, bookmark.others)):
            super().return_to(bookmark)
        else:
            logger.warning(NEW_EPISODE)
            self._restore_counters(bookmark)
            self.start(seed)

    def _lockstep_of(self, envs: list[EncodedEnv] | None) -> Lockstep:
        if envs is None:
            raise InputError(
                f"{type(self.agent).__name__} cannot act for a whole vector environment at once; "
                "pass a function that makes one copy: lambda: gym.make(...)"
            )
        return VectorLockstep(self.agent, envs, self._episodes, self.vector)
