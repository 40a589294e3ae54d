# One image for the world, the robots and the monitor. Any base with Python 3.11+ and venv will do.
ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/atron/bin:$PATH
WORKDIR /source
COPY pyproject.toml constraints.txt ./
# A society needs no plots, tables or pictures.
RUN python3 -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
        | grep -Ev '^(matplotlib|pillow|polars|scipy)\b' > needs.txt \
    && python3 -m venv /opt/atron \
    && /opt/atron/bin/pip install -q -c constraints.txt -r needs.txt \
    && rm -r /opt/atron/lib/*/site-packages/numba/tests /opt/atron/lib/*/site-packages/numpy/*/tests

# numba trusts its cache only if a source's time is exactly as it was, and images round times off.
COPY . .
RUN pip install -q --no-deps --no-compile . && rm -r build \
    && find /opt/atron/lib/*/site-packages/atron -name '*.py' -exec touch -d 2026-01-01 {} + \
    && python3 -m compileall -q /opt/atron/lib/*/site-packages/atron

# A host's user of the same number could look into the containers, so it is one that no person has.
# A new volume takes its owner from the folder on which it is mounted.
RUN groupadd --gid 65532 atron && useradd --uid 65532 --gid 65532 --create-home atron \
    && install -d -o atron -g atron -m 700 /data /invitation /invitations /invitations/monitor \
        $(seq -f /invitations/r%g 64)
USER 65532:65532
WORKDIR /home/atron
ENV HOME=/home/atron OPENBLAS_NUM_THREADS=1 ATRON_PULSE=/tmp/pulse
# Compile the kernels now, so that no container has to.
RUN atron run --in-process --ticks 1 --out /tmp/first > /dev/null && rm -r /tmp/first
# Each process touches its pulse file for as long as the world is there.
HEALTHCHECK --interval=5s --start-period=60s CMD find "$ATRON_PULSE" -newermt "10 seconds ago" | grep -q .
CMD ["atron", "--help"]
