"""Trains one part of the reader, in a process of its own."""

import argparse
import random
from typing import Any

import torch
from safetensors.numpy import load_file, save_file

from stratamem._encoder import files
from stratamem._encoder.encoder import Encoder
from training import corpus, extractor, heads, judge, loop
from training.markup import Message
from training.network import Network
from training.states import Frozen


def train(part: str, options: argparse.Namespace) -> None:
    torch.set_num_threads(options.threads)
    torch.manual_seed(options.seed)
    frozen = Frozen(Encoder(files.find(options.model), options.threads), options.cache)
    out = options.out / f"{part}.safetensors"
    pairs = corpus.pairs(random.Random(options.seed)) if part != "extractor" else []
    messages = corpus.messages(options.public) if part != "judge" else []
    print(f"{part}: {len(messages)} messages and {len(pairs)} pairs", flush=True)
    if part == "heads":
        save_file(dict(heads.fit(frozen, messages, pairs)), out)
        return
    task: Any = extractor if part == "extractor" else judge
    network = Network(frozen.encoder.weights("upper"), task.HEAD)
    if options.resume:
        network.resume(load_file(out))
    given: list[Message | corpus.Pair] = [*messages, *pairs]
    examples = [task.example(frozen, each) for each in given]
    examples += [made for made, each in zip(examples, given, strict=True) if each.file in options.focus] * (
        options.times - 1
    )
    loop.train(network, examples, task.loss, steps=options.steps, rate=options.rate, seed=options.seed, out=out)
