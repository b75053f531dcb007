# From the root of the checkout:
#   docker build -f deploy/Dockerfile --target cpu -t intaglio:cpu .
#   docker build -f deploy/Dockerfile --target cuda -t intaglio:cuda .
ARG BASE=python:3.14-slim-trixie

FROM ${BASE} AS build-cpu
ENV PIP_NO_CACHE_DIR=1
COPY . /source
RUN python -m venv /opt/intaglio \
    && /opt/intaglio/bin/pip install --constraint /source/deploy/constraints.txt /source

# PyTorch's wheels bring the CUDA libraries, so the host needs only its driver.
FROM build-cpu AS build-cuda
RUN /opt/intaglio/bin/pip install --constraint /source/deploy/constraints.txt "/source[gpu]"

FROM ${BASE} AS runtime
RUN useradd --uid 10001 --home-dir /var/lib/intaglio intaglio \
    && install -d -o intaglio -m 700 /var/lib/intaglio
ENV PATH=/opt/intaglio/bin:$PATH INTAGLIO_HOME=/var/lib/intaglio/home
USER 10001
WORKDIR /var/lib/intaglio
ENTRYPOINT ["intaglio"]

FROM runtime AS cuda
COPY --from=build-cuda /opt/intaglio /opt/intaglio
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
CMD ["worker", "--queue", "gpu", "--device", "cuda"]

FROM runtime AS cpu
COPY --from=build-cpu /opt/intaglio /opt/intaglio
EXPOSE 8000
CMD ["api", "--host", "0.0.0.0"]
