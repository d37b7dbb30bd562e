"""Processes that each hold an object, and run its methods on request."""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from multiprocessing import connection
from typing import Any

import gymnasium as gym

from gymzoo.errors import InputError

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
SECONDS_TO_CLOSE = 2.0


class Workers:
    """Not a pool, which may replace a worker and so lose the environments that it holds."""

    def __init__(self, builders: Sequence[Callable[[], Any]]) -> None:
        from joblib.externals.loky.backend import get_context

        context, specs = get_context("loky"), _registered()
        self._pipes: list[Any] = []
        self._processes: list[Any] = []
        self._idle = False
        with self._closed_on_failure():
            messages = [_pickled(builder) for builder in builders]
            for _ in builders:
                ours, theirs = context.Pipe()
                process = context.Process(
                    target=_serve, args=(theirs, os.getpid(), specs), daemon=True, env=ONE_THREAD
                )
                process.start()
                theirs.close()
                self._pipes.append(ours)
                self._processes.append(process)
            self._exchange(messages)

    def call(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        """All the workers run it at once, each with its own arguments."""
        with self._closed_on_failure():
            return self._exchange([pickle.dumps((method, each)) for each in arguments])

    def close(self) -> None:
        for pipe in self._pipes:
            pipe.close()
        for process in self._processes:
            process.join(SECONDS_TO_CLOSE if self._idle else 0)
            if process.is_alive():
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
                process.join()

    @contextlib.contextmanager
    def _closed_on_failure(self) -> Iterator[None]:
        self._idle = False
        try:
            yield
        except BaseException:
            self.close()
            raise
        self._idle = True

    def _exchange(self, messages: list[bytes]) -> list[Any]:
        results: dict[Any, Any] = {}
        pipe: Any
        try:
            for pipe, message in zip(self._pipes, messages):
                pipe.send_bytes(message)
            while waiting := [pipe for pipe in self._pipes if pipe not in results]:
                for pipe in connection.wait(waiting):
                    results[pipe] = pipe.recv()
                    if isinstance(results[pipe], InputError):
                        raise results[pipe]
        except (EOFError, OSError):
            process = self._processes[self._pipes.index(pipe)]
            process.join(SECONDS_TO_CLOSE)
            raise InputError(
                f"a worker process died, with exit code {process.exitcode}. The agent and any "
                "checkpoint are intact; to look for the cause, train with one job"
            ) from None
        return [results[pipe] for pipe in self._pipes]


def follow(parent: int) -> None:
    """Make this process print to standard error, and end when its parent does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    sys.stdout = sys.stderr
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()


def _serve(pipe: Any, parent: int, specs: dict[str, bytes]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    follow(parent)
    for name in specs.keys() - gym.registry.keys():
        with contextlib.suppress(Exception):  # if it is needed, gym.make will say so
            gym.registry[name] = pickle.loads(specs[name])
    held = None
    with contextlib.suppress(EOFError, OSError):  # the parent has closed the pipe
        while message := pipe.recv_bytes():
            try:
                request, result = pickle.loads(message), None
                if held is None:
                    held = request()
                else:
                    result = getattr(held, request[0])(*request[1])
            except InputError as error:
                result = error
            except Exception:
                result = InputError(f"a worker process failed:\n{traceback.format_exc()}")
            pipe.send(result)
    if held is not None:
        held.close()


def _registered() -> dict[str, bytes]:
    """A new process lacks the environments that imports and calls have registered in this one."""
    specs = {}
    for name, spec in gym.registry.items():
        with contextlib.suppress(InputError):
            specs[name] = _pickled(spec)
    return specs


def _pickled(value: Any) -> bytes:
    from joblib.externals.loky.backend.reduction import dumps

    try:
        return bytes(dumps(value))
    except Exception as error:
        raise InputError(
            f"with jobs, the agent and the function that makes a copy must be picklable: {error}"
        ) from None
