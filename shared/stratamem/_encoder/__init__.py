"""The pretrained multilingual encoder, which the reader and the default embedder share."""
