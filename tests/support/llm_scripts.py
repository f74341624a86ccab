"""Scripts for `benchmarks.scripted_llm.ScriptedLlm`."""

from benchmarks.scripted_llm import Response


def fact(text, kind="statement", **fields):
    return {"text": text, "kind": kind, **fields}


def extracts(facts, summary=""):
    """`facts` gives, by some words of a turn, the fact or facts to cite that turn for."""

    def script(request):
        found = [
            {"turns": [number], **(fact(one) if isinstance(one, str) else one)}
            for number, _, text in request.turns
            for words, written in facts.items()
            if words in text
            for one in (written if isinstance(written, list) else [written])
        ]
        return {"facts": found, "summary": summary}

    return script


def judges(op, new_words, old_words):
    """That verdict on the new fact with `new_words`, against those with `old_words`. The others are added."""

    def script(request):
        rows = [*request.data["known"], *request.data["new"]]
        verdicts = [
            {"id": new[0], "op": op, "targets": [row[0] for row in rows if old_words in row[1] and row[0] != new[0]]}
            if new_words in new[1]
            else {"id": new[0], "op": "ADD", "targets": []}
            for new in request.data["new"]
        ]
        return {"verdicts": verdicts}

    return script


def refusal(status, **headers):
    """Its body quotes the request, as some servers' do."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda request: Response([str(request.body).encode()], status, named)


def in_turn(*scripts):
    """One script a request, and then the last for good."""
    left = list(scripts)
    return lambda request: (left.pop(0) if len(left) > 1 else left[0])(request)


def held(gate, script):
    def wait_and_answer(request):
        gate.wait()
        return script(request)

    return wait_and_answer
