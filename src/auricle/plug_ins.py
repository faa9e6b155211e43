"""Setting up the loss, miner or transform that a recipe names as `module:name`."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from auricle.errors import AuricleError
from auricle.user_code import UserCodeError, find


@contextmanager
def as_users_mistake() -> Iterator[None]:
    """Report a fault in the user's code as any other mistake. `user_code` can't import ours."""
    try:
        yield
    except UserCodeError as error:
        raise AuricleError(str(error)) from None


def set_up(reference: str, options: Mapping[str, Any], **offered: Any) -> Any:
    """Give what is to be called on each batch or image.

    A class is built from the options, and from those of `offered` that it names. So is a function
    that needs nothing else. Any other function is called each time, with the options added.
    """
    with as_users_mistake():
        found = find(reference)
    # pytorch-metric-learning's classes pass their sizes on to their parents' constructors.
    builders = (
        [vars(c).get("__init__", found) for c in found.__mro__]
        if inspect.isclass(found)
        else [found]
    )
    named = {name for each in builders for name in inspect.signature(each).parameters}
    given = {name: value for name, value in offered.items() if name in named} | dict(options)
    try:
        if inspect.isclass(found) or not _needs_more(found, given):
            return found(**given)
    except (TypeError, ValueError, AssertionError) as error:
        raise AuricleError(
            f"{reference} can't be built from {given}: {error}. Check its options in the recipe."
        ) from error
    return partial(found, **given)


def _needs_more(function: Any, given: Mapping[str, Any]) -> bool:
    signature = inspect.signature(function)
    signature.bind_partial(**given)  # refuses an unknown option
    return any(
        each.default is each.empty and each.kind < each.VAR_POSITIONAL and name not in given
        for name, each in signature.parameters.items()
    )
