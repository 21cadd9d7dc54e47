version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, intrange, modernize, unconvert, unparam, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: services/platform/gctune/, linters: [forbidigo] }
  settings:
    forbidigo:
      forbid:
        - { pattern: '^debug\.(SetGCPercent|SetMemoryLimit|FreeOSMemory)$', msg: "the collector is tuned in services/platform/gctune" }
    depguard:
      # Calls only go down, and through proto/. Anyone may import services/platform and services/language.
      rules:
        proto:
          files: ["${base-path}/proto/**", "!$test"]
          deny: [{ pkg: pipit/services/ }, { pkg: pipit/plugins/ }, { pkg: pipit/clients/ }, { pkg: pipit/launcher }, { pkg: pipit/models }]
        platform:
          files: ["${base-path}/services/platform/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/]
          deny: [{ pkg: pipit/ }]
        language:
          files: ["${base-path}/services/language/**", "!$test"]
          list-mode: lax
          allow: [pipit/services/platform/, pipit/services/language]
          deny: [{ pkg: pipit/ }]
        plugins:
          files: ["${base-path}/plugins/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/plugins/sdk, pipit/plugins/internal/, pipit/plugins/calendar/, pipit/plugins/math/, pipit/plugins/mail/]
          deny: [{ pkg: pipit/, desc: "a plugin knows only the SDK, the contracts and the leaves" }]
        clients:
          files: ["${base-path}/clients/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/clients/, pipit/models]
          deny: [{ pkg: pipit/, desc: "a client reaches a service through proto/" }]
        launcher:
          files: ["${base-path}/launcher/*/**", "!$test"]
          list-mode: lax
          allow: [pipit/services/platform/, pipit/services/language]
          deny: [{ pkg: pipit/services/, desc: "only pipitd's main imports services" }, { pkg: pipit/plugins/ }]
        agent:
          files: ["${base-path}/services/agent/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/agent]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        llm:
          files: ["${base-path}/services/llm/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/llm, pipit/services/embed, pipit/services/reader]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        embed:
          files: ["${base-path}/services/embed/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/embed, pipit/services/llm/llama]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        reader:
          files: ["${base-path}/services/reader/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/reader, pipit/services/llm/llama]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        library:
          files: ["${base-path}/services/library/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/library]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        stt:
          files: ["${base-path}/services/stt/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/stt]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        whisper:
          files: ["${base-path}/services/whisper/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/whisper]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        piper:
          files: ["${base-path}/services/piper/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/piper]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        tts:
          files: ["${base-path}/services/tts/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/tts]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        tools:
          files: ["${base-path}/services/tools/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/tools]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        schedule:
          files: ["${base-path}/services/schedule/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/schedule]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        swarm:
          files: ["${base-path}/services/swarm/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/swarm]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        feeds:
          files: ["${base-path}/services/feeds/**", "!$test"]
          list-mode: lax
          allow: [pipit/proto/, pipit/services/platform/, pipit/services/language, pipit/services/feeds]
          deny: [{ pkg: pipit/, desc: "services know each other only through proto/" }]
        production:
          files: ["!$test", "!**/testbed/**"]
          deny: [{ pkg: pipit/clients/testbed, desc: "stand-ins are for tests only" }]
formatters:
  enable: [gofmt]
