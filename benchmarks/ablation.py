"""Shows what each group of signals adds: the held-out recall of turns when the weights are refitted without it.

python -m benchmarks.ablation --locomo FILE --beam DIR [--each]

Only the weights of a group are removed. Words and meaning also feed the choice of candidates, the relevance gate and
the signals of neighbours, so their rows understate them.
"""

from collections.abc import Sequence

from benchmarks.fit import LIMIT, data_parser, held_out, load, means
from stratamem._recall.ranking.weights import FITTED, GROUPS, SET, SIGNALS

_COLUMNS = {"LoCoMo": ("LoCoMo", ""), "category 1": ("LoCoMo", "several turns"), "BEAM": ("BEAM", "")}


def main(argv: Sequence[str] | None = None) -> None:
    parser = data_parser("ablation", "Score held-out recall without each group of signals.")
    parser.add_argument("--each", action="store_true", help="leave out one signal at a time, not one group")
    arguments = parser.parse_args(argv)
    examples = load(arguments)
    groups = {group: [*FITTED.get(group, ()), *SET.get(group, ())] for group in GROUPS}
    left_out = {signal: [signal] for signal in SIGNALS} if arguments.each else groups

    print(f"{f'Held-out recall@{LIMIT}':28}" + "".join(f"{title:>12}" for title in _COLUMNS))
    for title, without in {"all signals": [], **{f"without {name}": own for name, own in left_out.items()}}.items():
        recalls = means(examples, held_out(examples, without))
        cells = (f"{recalls[name]:12.3f}" if name in recalls else f"{'-':>12}" for name in _COLUMNS.values())
        print(f"{title:28}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
