version: "2"

run:
  build-tags: [programs]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    # The import rules of docs/architecture.md. A new service needs a rule of its own.
    depguard:
      rules:
        pkg:
          files: ["${base-path}/pkg/**"]
          deny:
            - pkg: github.com/hengedb/henge/services
              desc: pkg imports no service
            - pkg: github.com/hengedb/henge/cmd
              desc: pkg imports no command
        gateway:
          files: ["${base-path}/services/gateway/**"]
          list-mode: lax
          allow: [github.com/hengedb/henge/services/gateway]
          deny: &outside-a-service
            - pkg: github.com/hengedb/henge/services
              desc: services share code through pkg, and never import each other
            - pkg: github.com/hengedb/henge/cmd
              desc: services import no command
        metering:
          files: ["${base-path}/services/metering/**"]
          list-mode: lax
          allow: [github.com/hengedb/henge/services/metering]
          deny: *outside-a-service
        repair:
          files: ["${base-path}/services/repair/**"]
          list-mode: lax
          allow: [github.com/hengedb/henge/services/repair]
          deny: *outside-a-service
        router:
          files: ["${base-path}/services/router/**"]
          list-mode: lax
          allow: [github.com/hengedb/henge/services/router]
          deny: *outside-a-service
        storage:
          files: ["${base-path}/services/storage/**"]
          list-mode: lax
          allow: [github.com/hengedb/henge/services/storage]
          deny: *outside-a-service
        # A service without a rule cannot import even its own packages, so it is never unchecked.
        service-without-a-rule:
          files:
            - "${base-path}/services/**"
            - "!${base-path}/services/{gateway,metering,repair,router,storage}/**"
          deny: *outside-a-service
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Close, Flush, Remove and printing.
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/hengedb/henge]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
