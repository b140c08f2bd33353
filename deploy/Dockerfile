# One image for the five services and the `symbio` command. From the repository's root:
#
#   docker build --file deploy/Dockerfile --tag symbio:0.2.0 .
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl
# The packages stay beside the environment, since the licences' texts are read from them.
ENV SYMBIO_CACHE=/cache MAMBA_ROOT_PREFIX=/cache/mamba
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/cache,sharing=locked \
    ./dev build && ./dev run deploy/package /opt/symbio

FROM ${BASE}
LABEL org.opencontainers.image.title="Symbio"
# A new volume takes the owner of the folder that it covers.
RUN install --directory --owner=65532 --group=65532 /data /models
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /opt/symbio /opt/symbio
COPY deploy/image /usr/local/bin
ENV PATH=/opt/symbio/bin:/usr/local/bin:/usr/bin:/bin
USER 65532:65532
EXPOSE 8080 9090 50051
CMD ["symbio", "--help"]
