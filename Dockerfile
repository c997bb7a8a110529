# docker build -t handrail .
# docker run --rm handrail demo
FROM debian:bookworm-slim AS base

COPY scripts/packages-run.txt /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends $(sed 's/#.*//' /tmp/packages-run.txt) \
        ca-certificates python3-venv tini chromium xterm x11vnc novnc fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/* /tmp/packages-run.txt

RUN --mount=type=bind,target=/source \
    python3 -m venv /opt/handrail \
    && /opt/handrail/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[temporal,mcp,vision]"

# Volumes take their owner and mode from these folders.
RUN useradd --create-home --uid 1000 handrail \
    && install --directory --mode 1777 /tmp/.X11-unix \
    && install --directory --owner handrail --group handrail /work \
    && install --directory --owner handrail --group handrail --mode 700 /runs

# Docker's defaults forbid the namespaces that bubblewrap needs, so the container is the confinement.
ENV PATH=/opt/handrail/bin:$PATH LANG=C.UTF-8 HANDRAIL_CONFINE=false HANDRAIL_RUNS_DIR=/runs
USER handrail
WORKDIR /work
ENTRYPOINT ["tini", "--", "handrail"]
CMD ["--help"]

# An example of adding an application: docker build --target libreoffice -t handrail-libreoffice .
FROM base AS libreoffice
USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libreoffice-calc libreoffice-gtk3 \
    && rm -rf /var/lib/apt/lists/*
USER handrail

# The last stage is what a plain build gives.
FROM base
