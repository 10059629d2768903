ARG GO_IMAGE=docker.io/library/golang:1.26

# Go cross-compiles, so an image for another architecture needs no emulation.
FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY policy policy
COPY webhook webhook
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOARCH=${TARGETARCH} go build -trimpath -ldflags "-s -w -X main.stampedVersion=${VERSION}" -o /leasetune ./cmd/leasetune

FROM scratch
COPY --from=build /leasetune /leasetune
USER 65532:65532
ENTRYPOINT ["/leasetune"]
CMD ["serve"]
