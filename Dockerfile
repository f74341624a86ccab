# One image for every Stratamem process. It needs no network at start, and writes only to /tmp.
FROM python:3.11-slim-trixie AS build

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
RUN python -m venv /opt/stratamem/venv
ENV PATH=/opt/stratamem/venv/bin:$PATH

# Dependencies and the model come before the source, so that a change to the code reuses their layers.
COPY pyproject.toml requirements.lock ./
RUN python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
extras = project['optional-dependencies']; \
print(*project['dependencies'], *extras['cluster'], *extras['tracing'], sep='\n')" > wanted.txt \
    && pip install --only-binary :all: --constraint requirements.lock --requirement wanted.txt

# Vectors are tied to the weights' hash, so other weights must not slip into a rebuild unnoticed.
COPY deploy/model.sha256 ./
RUN hf download Xenova/all-MiniLM-L6-v2 tokenizer.json onnx/model_quantized.onnx --local-dir /opt/stratamem/model \
    && cd /opt/stratamem/model \
    && sha256sum --check /source/model.sha256 \
    && rm -r .cache \
    && chmod -R a+rX .

COPY README.md LICENSE ./
COPY shared shared
COPY services services
COPY workers workers
RUN pip install --no-deps . && pip check

# Where the reader looks for its encoder by default. The checkpoint that this is made from stays in the builder's cache.
RUN --mount=type=cache,target=/root/.cache/huggingface \
    HF_ASSETS_CACHE=/opt/stratamem/assets stratamem model \
    && chmod -R a+rX /opt/stratamem/assets


FROM python:3.11-slim-trixie

RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp --shell /usr/sbin/nologin stratamem
COPY --from=build /opt/stratamem /opt/stratamem
ENV PATH=/opt/stratamem/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    HF_ASSETS_CACHE=/opt/stratamem/assets \
    STRATAMEM_EMBEDDING__MODEL=/opt/stratamem/model

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /tmp
EXPOSE 8000
ENTRYPOINT ["stratamem"]
CMD ["--help"]
