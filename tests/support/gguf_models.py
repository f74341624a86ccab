"""Converts two small models from the hub's safetensors to GGUF, the only format that llama.cpp reads."""

import hashlib
import json
from pathlib import Path

import gguf
import numpy as np
import safetensors
from filelock import FileLock
from huggingface_hub import hf_hub_download

from scripts.local_cluster.programs import tools_folder


def converted(model):
    """The GGUF file of a Llama or BERT model. It is made once, and again when this file changes."""
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    path = tools_folder() / "gguf" / f"{model.replace('/', '--')}-{version}.gguf"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            _convert(model, path.with_suffix(".partial")).rename(path)
    return path


def read_json(model, name):
    return json.loads(Path(hf_hub_download(model, name)).read_bytes())


def read_tensors(model):
    """Each tensor of floats, by name, as float32."""
    for name, tensor in safetensors.deserialize(Path(hf_hub_download(model, "model.safetensors")).read_bytes()):
        if tensor["dtype"] == "BF16":
            widened = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
            yield name, widened.view(np.float32).reshape(tensor["shape"])
        elif tensor["dtype"] == "F32":
            yield name, np.frombuffer(tensor["data"], np.float32).reshape(tensor["shape"])


def _convert(model, path):
    config = read_json(model, "config.json")
    family = config["model_type"]
    writer = gguf.GGUFWriter(path, family)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    {"llama": _describe_llama, "bert": _describe_bert}[family](writer, model, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[family.upper()], config["num_hidden_layers"])
    for name, values in read_tensors(model):
        if not name.startswith("pooler."):
            _add_tensor(writer, names.get_name(name, try_suffixes=(".weight", ".bias")), values, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_tensor(writer, name, values, config):
    if config["model_type"] == "llama" and name.endswith(("attn_q.weight", "attn_k.weight")):
        # The hub's layout rotates the two halves of a head against each other, and llama.cpp's rotates neighbours.
        half = config["hidden_size"] // config["num_attention_heads"] // 2
        values = values.reshape(-1, 2, half, values.shape[1]).transpose(0, 2, 1, 3).reshape(values.shape)
    if values.ndim == 2 and not name.startswith(("position_embd", "token_types")):
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)
    else:
        writer.add_tensor(name, values)


def _vocabulary(tokenizer):
    ids = tokenizer["model"]["vocab"]
    return sorted(ids, key=ids.get), {token["content"] for token in tokenizer["added_tokens"] if token["special"]}


def _token_types(tokens, special):
    return [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]


def _describe_llama(writer, model, config):
    tokenizer = read_json(model, "tokenizer.json")
    tokens, special = _vocabulary(tokenizer)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(_token_types(tokens, special))
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json(model, "tokenizer_config.json")["chat_template"])


def _describe_bert(writer, model, config):
    tokens, special = _vocabulary(read_json(model, "tokenizer.json"))
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    # WordPiece marks the pieces that continue a word, and llama.cpp those that begin one.
    writer.add_token_list([t if t in special else t[2:] if t.startswith("##") else f"\u2581{t}" for t in tokens])
    writer.add_token_types(_token_types(tokens, special))
    writer.add_token_type_count(config["type_vocab_size"])
