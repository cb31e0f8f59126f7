# From the repository's root: docker build -f deploy/Dockerfile -t zoomloc .
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/zoomloc --root /built && strip /built/bin/zoomloc

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates jq && rm -rf /var/lib/apt/lists/*
COPY --from=build /built/bin/zoomloc /usr/local/bin/
COPY deploy/start.sh /usr/local/bin/start-zoomloc
ENV ZOOMLOC_SITE=/data/site ZOOMLOC_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["start-zoomloc"]
