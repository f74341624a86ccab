"""Has a model answer a set's questions from Stratamem's context and from the full history. Run it again to resume.

The model's key is read from ANSWERS_API_KEY, and that of a judge on another server from ANSWERS_JUDGE_API_KEY.
"""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

import stratamem
from benchmarks.answers import prompts, readers
from benchmarks.answers.cases import Asked, Dataset
from benchmarks.answers.chat import Model
from benchmarks.answers.journal import ARMS, open_journal
from benchmarks.answers.report import report
from benchmarks.answers.run import Run, StoppedError
from stratamem import InvalidInputError, Memory, StratamemError
from stratamem._schemas.fields import Strategy
from stratamem._schemas.settings import load_settings

_PINNED = (
    "set",
    "base_url",
    "model",
    "judge_base_url",
    "judge_model",
    "budget",
    "strategy",
    "window",
    "reply_tokens",
    "url",
)
_SHAPING_GROUPS = {"extraction", "persona", "pipeline", "recall", "embedding", "llm"}
_UNFINISHED, _REFUSED, _INTERRUPTED = 1, 2, 130


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 10**7:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 10000000")
    return int(text)


def _address(text: str) -> str:
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and text.isprintable()
    except ValueError:
        usable = False
    if not usable or parts.username is not None or parts.query:
        raise argparse.ArgumentTypeError("must be an http or https URL with no password or query, as it is recorded")
    return text.rstrip("/")


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.answers", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("set", choices=readers.READERS)
    add("path", type=Path, help="the set's file, or the folder of its files")
    add("--check", action="store_true", help="only read the files, and say what they hold")
    add("--base-url", type=_address, help="an OpenAI-compatible server, such as http://localhost:8080/v1")
    add("--model", help="the model that answers")
    add("--judge-model", help="the model that judges (default: --model)")
    add("--judge-base-url", type=_address, help="the judge's server (default: --base-url)")
    add("--out", type=Path, help="the folder for the results, the report and the memory")
    add("--limit", type=_count, help="ask only the first N questions")
    add("--budget", type=_count, default=1000, help="tokens of Stratamem's context (default: %(default)s)")
    add("--strategy", choices=get_args(Strategy), default="hybrid", help="of recall (default: %(default)s)")
    add("--window", type=_count, default=100_000, help="tokens of the full history (default: %(default)s)")
    add("--reply-tokens", type=_count, default=2048, help="limit on a reply, with its reasoning (default: %(default)s)")
    add("--timeout", type=_count, default=300, help="seconds to wait for a reply (default: %(default)s)")
    add("--url", type=_address, help="a Stratamem server to use, in place of a store in --out")
    add("--api-key", help="that server's key (default: STRATAMEM_API_KEY)")
    options = parser.parse_args(arguments)
    if missing := [_flag(name) for name in ("base_url", "model", "out") if not (options.check or vars(options)[name])]:
        parser.error(f"these are required: {', '.join(missing)}")
    if options.api_key and not options.url:
        parser.error("--api-key is the key of the Stratamem server at --url; the model's goes in ANSWERS_API_KEY")
    options.api_key = options.api_key or os.environ.get("STRATAMEM_API_KEY")
    if options.url and not options.api_key:
        parser.error("--url needs --api-key or STRATAMEM_API_KEY")
    if options.budget > 1_000_000:
        parser.error("--budget must be at most 1000000")
    options.judge_model = options.judge_model or options.model
    options.judge_base_url = options.judge_base_url or options.base_url
    return options


def _flag(name: str) -> str:
    return name if name == "set" else f"--{name.replace('_', '-')}"


def _pinned(options: argparse.Namespace, dataset: Dataset) -> dict[str, Any]:
    """All that could change a result. Time limits and keys cannot, and may be what a stopped run needs changed."""
    settings = {_flag(name): vars(options)[name] for name in _PINNED}
    settings |= {"data": dataset.digest(), "prompts": prompts.DIGEST, "version": stratamem.__version__}
    groups = {} if options.url else load_settings().model_dump(mode="json", include=_SHAPING_GROUPS)
    for group, values in groups.items():
        settings |= {
            f"{group}.{k}": v
            for k, v in values.items()
            if not k.endswith(("timeout_seconds", "deadline_seconds", "api_key"))
        }
    return settings


def _key(variable: str) -> str | None:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidInputError(f"{variable}: must be printable ASCII")
    return key or None


def _models(options: argparse.Namespace) -> tuple[Model, Model]:
    key = _key("ANSWERS_API_KEY")
    # One server's key is never sent to another.
    judge_key = _key("ANSWERS_JUDGE_API_KEY") or (key if options.judge_base_url == options.base_url else None)
    return (
        Model(options.base_url, options.model, key, options.timeout, options.reply_tokens),
        Model(options.judge_base_url, options.judge_model, judge_key, options.timeout, options.reply_tokens),
    )


def _memory(options: argparse.Namespace) -> Memory:
    if options.url:
        return Memory.connect(options.url, options.api_key)
    # Without a background thread, a job that is retried would never run.
    return Memory(options.out / "memory", settings={"pipeline": {"workers": load_settings().pipeline.workers or 1}})


def _contents(dataset: Dataset) -> str:
    kinds = Counter(asked.question.kind for asked in dataset.in_order())
    turns = sum(len(history.turns) for history in dataset.histories)
    summary = f"{len(dataset.histories):,} histories, {turns:,} turns, {kinds.total():,} questions"
    lines = [f"{count:7,} {kind!r}" for kind, count in sorted(kinds.items())]
    return "\n".join([f"{summary}; digest {dataset.digest()}", *lines, *dataset.notes])


def _run(options: argparse.Namespace, dataset: Dataset) -> int:
    everything = dataset.in_order()
    questions = everything[: options.limit]
    places = {asked.key: number for number, asked in enumerate(questions, 1)}

    def progress(asked: Asked) -> None:
        failures = [f"{arm}, {failure}" for arm in ARMS if (failure := journal.result(asked, arm).failure)]
        print(f"{places[asked.key]}/{len(questions)}", *failures, sep="  ", file=sys.stderr, flush=True)

    with ExitStack() as stack:
        model, judge = (stack.enter_context(closing(model)) for model in _models(options))
        journal = stack.enter_context(open_journal(options.out, _pinned(options, dataset)))
        memory = stack.enter_context(_memory(options))
        run = Run(journal, memory, model, judge, options.budget, options.strategy, options.window)
        try:
            run.ask_all(dataset, questions, progress)
        except StoppedError as error:
            print(error, file=sys.stderr)
        judged = any(journal.result(asked, arm).judge_reply for asked in questions for arm in ARMS)
        title = f"{options.set}: {len(questions):,} of {len(everything):,} questions, answered by {options.model}"
        title += f", judged by {options.judge_model}" if judged else ""
        title += f", with {options.strategy} recall."
        text = "\n\n".join([title, report(journal, questions, options.budget, options.window), *dataset.notes])
        (options.out / "report.md").write_text(f"{text}\n", "utf-8")
        print(text)
        if all(journal.result(asked, arm).score is not None for asked in questions for arm in ARMS):
            return 0
    print("Some questions are not scored. Run the same command again to retry them.", file=sys.stderr)
    return _UNFINISHED


def main(arguments: Sequence[str] | None = None) -> int:
    options = _options(arguments)
    try:
        dataset = readers.read(options.set, options.path)
        if options.check:
            print(_contents(dataset))
            return 0
        return _run(options, dataset)
    except (StratamemError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return _REFUSED
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to resume.", file=sys.stderr)
        return _INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
