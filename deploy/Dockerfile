# From the top of the checkout: docker build --file deploy/Dockerfile --tag henge:dev .
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY Makefile ./
COPY cmd cmd
COPY pkg pkg
COPY services services
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN --mount=type=cache,target=/root/.cache/go-build GOOS=$TARGETOS GOARCH=$TARGETARCH make build
RUN mkdir -p /writable/data /writable/tmp

FROM scratch
# For S3, trace collectors and an etcd whose certificates are from public authorities.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# A new volume takes its owner from the directory that it covers.
COPY --from=build --chown=65532:65532 /writable/ /
COPY --from=build /src/build/henge /usr/local/bin/henge
ENV PATH=/usr/local/bin
USER 65532:65532
WORKDIR /data
EXPOSE 7400 7401 8000 9042
ENTRYPOINT ["henge"]
