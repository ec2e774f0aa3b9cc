version: v2
clean: true
plugins:
  - local: protoc-gen-go
    out: pkg/api
    opt: module=github.com/hengedb/henge/pkg/api
  - local: protoc-gen-go-grpc
    out: pkg/api
    opt: module=github.com/hengedb/henge/pkg/api
  - local: protoc-gen-go-vtproto
    out: pkg/api
    opt:
      - module=github.com/hengedb/henge/pkg/api
      - features=marshal+unmarshal+unmarshal_unsafe+size
