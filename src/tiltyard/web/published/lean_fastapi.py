"""A page imports this before FastAPI, which then puts off building its models of OpenAPI documents.

They would be a tenth of the wait for the first choice. Pydantic still builds any that is used.
"""

from importlib import import_module
from typing import Any

from pydantic import BaseModel


def _rebuild_if_needed(model: type[BaseModel], /, **options: Any) -> Any:
    # Pydantic gives options when it needs a model, and FastAPI none when it is being imported.
    return options and _USUAL["model_rebuild"].__func__(model, **options)


def _set(attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(BaseModel, name, value)


_USUAL = {name: vars(BaseModel)[name] for name in ("model_config", "model_rebuild")}

_set({"model_config": {"defer_build": True}, "model_rebuild": classmethod(_rebuild_if_needed)})
import_module("fastapi")
_set(_USUAL)
