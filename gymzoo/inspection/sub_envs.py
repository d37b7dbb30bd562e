"""Runs code on the sub-environments of a vector environment, in the process that owns each.

Only SyncVectorEnv and AsyncVectorEnv have sub-environment objects. Other classes count as empty.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

from gymzoo.inspection.layers import Env, VectorEnv

OpenTarget = Callable[[Env], contextlib.AbstractContextManager[Env]]

DISPATCH_ATTRIBUTE = "_gymzoo_dispatch"
REDIRECT_ATTRIBUTE = "_gymzoo_redirect"
METHOD_NAMES: tuple[str, ...] = ("reset", "step")


class SubEnvAccess:
    def __init__(self, env: VectorEnv) -> None:
        self.base: Any = env.unwrapped
        self.has_workers = isinstance(self.base, AsyncVectorEnv)
        self.local_envs: list[Env] = self.base.envs if isinstance(self.base, SyncVectorEnv) else []
        if isinstance(self.base, AsyncVectorEnv):
            self.base.set_attr(DISPATCH_ATTRIBUTE, _call_with_worker_variable)

    def call_each(self, function: Callable[..., Any], *args: Any) -> list[Any]:
        """Return `function(sub_env, *args)` for each. Workers get and return pickled copies."""
        if self.has_workers:
            return list(self.base.call(DISPATCH_ATTRIBUTE, "env", function, *args))
        return [function(sub_env, *args) for sub_env in self.local_envs]

    def get_autoreset_flags(self) -> list[bool]:
        """Return whether each worker will ignore its next action and reset instead."""
        return list(self.base.call(DISPATCH_ATTRIBUTE, "autoreset", bool))

    @contextlib.contextmanager
    def redirect_calls(self, open_target: OpenTarget) -> Iterator[None]:
        """Forward each `step` and `reset` to the environment that `open_target(sub_env)` yields."""
        if not self.has_workers:
            with contextlib.ExitStack() as stack:
                for sub_env in self.local_envs:
                    stack.enter_context(_redirect_env(sub_env, open_target))
                yield
            return
        self.call_each(_start_redirect, open_target)
        try:
            yield
        except BaseException:
            with contextlib.suppress(Exception):  # the error may have ended a worker
                self.call_each(_stop_redirect)
            raise
        self.call_each(_stop_redirect)


def _call_with_worker_variable(name: str, function: Callable[..., Any], *args: Any) -> Any:
    """Return `function(value, *args)` for the local variable `name` of Gymnasium's worker loop.

    `AsyncVectorEnv.call` runs an attribute of the sub-environment, but passes it no reference to
    that environment, and `get_attr` reaches only the outermost wrapper that has an attribute.
    """
    return function(sys._getframe(1).f_locals[name], *args)


def _start_redirect(env: Env, open_target: OpenTarget) -> None:
    _stop_redirect(env)
    stack = contextlib.ExitStack()
    stack.enter_context(_redirect_env(env, open_target))
    vars(env)[REDIRECT_ATTRIBUTE] = stack


def _stop_redirect(env: Env) -> None:
    if stack := vars(env).pop(REDIRECT_ATTRIBUTE, None):
        stack.close()


@contextlib.contextmanager
def _redirect_env(env: Env, open_target: OpenTarget) -> Iterator[None]:
    """Patch the instance, because a worker's reference to `env` cannot be replaced."""
    originals = {name: vars(env)[name] for name in METHOD_NAMES if name in vars(env)}

    def remove_patches() -> None:
        for name in patches:
            vars(env).pop(name, None)
        vars(env).update(originals)

    def forward_call(name: str, *args: Any, **kwargs: Any) -> Any:
        remove_patches()  # the target calls the original methods of env
        try:
            return getattr(target, name)(*args, **kwargs)
        finally:
            vars(env).update(patches)

    patches = {name: functools.partial(forward_call, name) for name in METHOD_NAMES}
    with open_target(env) as target:
        vars(env).update(patches)
        try:
            yield
        finally:
            remove_patches()
