"""The OpenAPI document. Routes read their own input, so they describe it here, from the same models."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from stratamem._schemas.requests import SpaceRequest
from stratamem_services.api.errors import ErrorBody, documented

_SCHEMAS = "#/components/schemas/{model}"
# Each route adds the model of its body.
_bodies: set[type[BaseModel]] = {ErrorBody}


def takes_body(model: type[BaseModel], **example: object) -> dict[str, Any]:
    _bodies.add(model)
    schema = {"$ref": _SCHEMAS.format(model=model.__name__)}
    example = {"user_id": "ana", **example} if issubclass(model, SpaceRequest) else example
    content = {"application/json": {"schema": schema, "example": example}}
    return {"requestBody": {"required": True, "content": content}, "responses": {"413": documented(413)[413]}}


def takes_query(model: type[BaseModel], *, optional: bool = False) -> dict[str, Any]:
    schema = model.model_json_schema()
    parameters = [
        {"name": name, "in": "query", "required": name in schema.get("required", ()) and not optional, "schema": field}
        for name, field in schema["properties"].items()
    ]
    return {"parameters": parameters}


class DocumentedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        _, bodies = models_json_schema([(model, "validation") for model in _bodies], ref_template=_SCHEMAS)
        document.setdefault("components", {}).setdefault("schemas", {}).update(bodies["$defs"])
        return document
