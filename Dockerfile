# One image for every `atron` command. Any Debian-like base with Python 3.11+ and venv will do.
ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/atron/bin:$PATH
WORKDIR /source
COPY pyproject.toml constraints.txt ./
RUN python3 -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > needs.txt \
    && python3 -m venv /opt/atron \
    && /opt/atron/bin/pip install -q -c constraints.txt -r needs.txt \
    && rm -rf /opt/atron/lib/*/site-packages/numba/tests /opt/atron/lib/*/site-packages/numpy/*/tests

# A host's user of the same number could look into the containers, so it is one that no person has.
# A new volume takes its owner from the folder on which it is mounted. In Compose, the monitor
# points /home/atron/log at the folder that it writes to.
RUN groupadd --gid 65532 atron && useradd --uid 65532 --gid 65532 --create-home atron \
    && install -d -o atron -g atron -m 700 /data /invitation /invitations /invitations/monitor \
        $(seq -f /invitations/r%g 64) \
    && ln -s /home/atron/log /log

COPY . .
RUN pip install -q --no-deps . && rm -r build

USER 65532:65532
WORKDIR /home/atron
ENV HOME=/home/atron OPENBLAS_NUM_THREADS=1 ATRON_PULSE=/tmp/pulse
# Compile the kernels now, so that no container has to.
RUN python3 -m atron.runner.warm_up
# Each process renews its pulse file for as long as the world is there.
HEALTHCHECK --interval=5s --start-period=60s CMD find "$ATRON_PULSE" -newermt "10 seconds ago" | grep -q .
CMD ["atron", "--help"]
