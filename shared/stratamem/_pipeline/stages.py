"""The background stages that both modes share, under their stored names. Each mode adds a purge of its own."""

from stratamem._jobs.stage import Stage
from stratamem._pipeline import embed
from stratamem._pipeline.facts import extract, reconcile
from stratamem._pipeline.persona import stage as persona
from stratamem._pipeline.scenes import stage as scenes

STAGES: dict[str, Stage] = {
    "index": embed.STAGE,
    "extract": extract.STAGE,
    "reconcile": reconcile.STAGE,
    "consolidate": scenes.STAGE,
    "profile": persona.STAGE,
}
