FROM rust:1.95-slim-trixie AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock build.rs ./
COPY attacks attacks
COPY examples/workflows/github.yml examples/workflows/
COPY src src
RUN cargo build --release --locked

# GitLab and Jenkins run their scripts through the image's shell, so it has one, and no ENTRYPOINT.
FROM debian:trixie-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/target/release/cargo-redteam /usr/local/bin/
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/cargo-redteam/
USER 10001:10001
WORKDIR /project
CMD ["cargo-redteam"]
