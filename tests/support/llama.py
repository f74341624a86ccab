"""A real OpenAI-compatible server on loopback: llama.cpp's, with a small model for chat or for embeddings."""

from scripts.local_cluster.process import HOST, Process, answers, free_port
from scripts.local_cluster.programs import find
from tests.support.gguf_models import converted

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class LlamaServer(Process):
    """Runs inside a `with`. It can be stopped or killed, and started again on the same port."""

    def __init__(self, folder, model, *options):
        program, port = find("llama-server", "llama.cpp"), free_port()
        command = [str(program), "--model", str(converted(model)), "--alias", model, "--host", HOST]
        # Its threads spin while they wait for each other, so on a busy machine one is faster than two.
        command += ["--port", str(port), "--threads", "1", "--parallel", "1", "--offline", *options]
        super().__init__("llama-server", folder / f"llama-{port}.log", port, command)
        self.model = model
        self.base_url = f"{self.url}/v1"

    def ready(self):
        return answers(f"{self.url}/health")


def chat_server(folder, *options):
    return LlamaServer(folder, CHAT_MODEL, "--ctx-size", "8192", "--seed", "1", *options)


def embedding_server(folder, *options):
    return LlamaServer(folder, EMBEDDING_MODEL, "--embeddings", *options)
