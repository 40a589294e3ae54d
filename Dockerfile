# One image for the world, the robots and the monitor. Any base with Python 3.11+ and venv will do.
ARG BASE_IMAGE=python:3.11-slim

FROM ${BASE_IMAGE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY pyproject.toml constraints.txt ./
# A society needs no plots, tables or pictures.
RUN python3 -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
        | grep -Ev '^(matplotlib|pillow|polars|scipy)\b' > /needs.txt \
    && python3 -m venv /opt/atron \
    && /opt/atron/bin/pip install -q -c constraints.txt -r /needs.txt
COPY . .
RUN /opt/atron/bin/pip install -q --no-deps . \
    && /opt/atron/bin/pip uninstall -qy pip setuptools \
    && rm -r /opt/atron/lib/*/site-packages/numba/tests /opt/atron/lib/*/site-packages/numpy/*/tests

FROM ${BASE_IMAGE}
COPY --from=build /opt/atron /opt/atron
# A new volume takes its owner from the folder on which it is mounted.
RUN useradd --uid 1000 --create-home atron \
    && install -d -o atron -g atron -m 700 /data /invitation /invitations /invitations/monitor \
        $(seq -f /invitations/r%g 64)
USER 1000:1000
WORKDIR /home/atron
ENV PATH=/opt/atron/bin:$PATH HOME=/home/atron OPENBLAS_NUM_THREADS=1 ATRON_PULSE=/tmp/pulse
# Compile the kernels now, so that no container has to.
RUN atron run --in-process --ticks 1 --out /tmp/first > /dev/null && rm -r /tmp/first
# Each process touches its pulse file for as long as the world is there.
HEALTHCHECK --interval=5s --start-period=60s CMD find "$ATRON_PULSE" -newermt "10 seconds ago" | grep -q .
CMD ["atron", "--help"]
