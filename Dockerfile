ARG GO_IMAGE=docker.io/library/golang:1.26

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY policy policy
COPY webhook webhook
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.stampedVersion=${VERSION}" -o /leasetune ./cmd/leasetune

FROM scratch
COPY --from=build /leasetune /leasetune
USER 65532:65532
ENTRYPOINT ["/leasetune"]
CMD ["serve"]
