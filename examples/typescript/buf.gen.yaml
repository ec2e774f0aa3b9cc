version: v2
clean: true
plugins:
  - local: node_modules/.bin/protoc-gen-es
    out: gen
    opt: [target=ts, import_extension=js]
inputs:
  - directory: ../../proto
    paths: [../../proto/henge/v1]
