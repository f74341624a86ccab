"""Against llama.cpp and a model far too small for the job, so what it writes is the bad output."""

from tests.support.helpers import texts
from tests.support.llama import chat_server


def test_a_real_server_is_asked_and_counted_and_its_bad_output_loses_nothing(open_memory, tmp_path):
    with chat_server(tmp_path, "--api-key", "its-key") as llama:
        settings = {"base_url": llama.base_url, "model": llama.model, "api_key": "its-key", "retries": 0}
        limits = {"max_reply_tokens": 120, "timeout_seconds": 300, "options": {"temperature": 0}}
        memory = open_memory(llm=settings | limits)
        added = memory.add("I'm allergic to sesame.", user_id="ana", wait=True)
    assert added.status == "done"
    assert not any("the server" in warning for warning in added.warnings), added.warnings
    usage = memory.tenant().llm_usage
    assert usage.requests >= 1
    assert usage.input_tokens > 200
    assert 0 < usage.output_tokens <= 120 * usage.requests
    [fact] = texts(memory, "fact")
    assert "sesame" in fact
    assert "sesame" in memory.persona(user_id="ana").text
