"""The routes under `/mem0`."""

from fastapi import APIRouter

router = APIRouter(include_in_schema=False)
