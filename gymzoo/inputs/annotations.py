"""Reads annotations, which may use names that are imported only under `TYPE_CHECKING`.

From Python 3.14 such annotations need no quotes, and evaluating them raises a NameError.
"""

import contextlib
import inspect
import sys
from collections.abc import Callable
from typing import Any

if sys.version_info >= (3, 14):
    from annotationlib import Format

    SIGNATURE_AS_TEXT = {"annotation_format": Format.STRING}
    UNEVALUATED_NAMES = {"format": Format.FORWARDREF}
else:
    SIGNATURE_AS_TEXT: dict[str, Any] = {}
    UNEVALUATED_NAMES: dict[str, Any] = {}


def get_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return `inspect.signature(function)`, with annotations as text if one has an unbound name."""
    try:
        return inspect.signature(function)
    except NameError:
        return inspect.signature(function, **SIGNATURE_AS_TEXT)


def resolve_annotations(owner: Any) -> dict[str, Any]:
    """Return the evaluated annotations of a class or function, without those that it inherits.

    An annotation with an unbound name stays as text, or as a ForwardRef.
    """
    annotations = inspect.get_annotations(owner, **UNEVALUATED_NAMES)
    module_scope = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    global_scope = getattr(inspect.unwrap(owner), "__globals__", module_scope)
    local_scope = dict(vars(owner)) if isinstance(owner, type) else None
    for name, annotation in annotations.items():
        if isinstance(annotation, str):
            with contextlib.suppress(NameError):
                annotations[name] = eval(annotation, global_scope, local_scope)
    return annotations
