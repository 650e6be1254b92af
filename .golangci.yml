version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, forbidigo, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [finalize, finalized, finalizes, finalizing] # Java spells them so.
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: use-any
        - name: unused-parameter
        - name: indent-error-flow
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|NewTimer|NewTicker|Tick)$
          msg: clocks and waits come from sched
        - pattern: ^runtime\.(Gosched|LockOSThread)$
          msg: threads come from sched
        - pattern: ^math\.(Exp|Log|Pow)$
          msg: differs between processors, so a simulated run would not repeat
    depguard:
      rules:
        sched:
          files: ["**/sched/**"]
          deny:
            - {pkg: github.com/gcrig/gcrig/region, desc: imports point upward only}
            - {pkg: github.com/gcrig/gcrig/remset, desc: imports point upward only}
            - {pkg: github.com/gcrig/gcrig/mutator, desc: imports point upward only}
        region:
          files: ["**/region/**"]
          deny:
            - {pkg: github.com/gcrig/gcrig/remset, desc: imports point upward only}
            - {pkg: github.com/gcrig/gcrig/mutator, desc: imports point upward only}
        remset:
          files: ["**/remset/**"]
          deny:
            - {pkg: github.com/gcrig/gcrig/mutator, desc: imports point upward only}
        below-collector:
          files: ["**/sched/**", "**/region/**", "**/remset/**", "**/mutator/**"]
          deny:
            - {pkg: github.com/gcrig/gcrig/collector, desc: imports point upward only}
        below-experiments:
          files: ["**/sched/**", "**/region/**", "**/remset/**", "**/mutator/**", "**/collector/**"]
          deny:
            - {pkg: github.com/gcrig/gcrig/experiments, desc: imports point upward only}
        on-sched:
          files: ["**/region/**", "**/remset/**", "**/mutator/**", "**/collector/**", "!$test"]
          deny:
            - {pkg: sync$, desc: locks and waits come from sched}
        no-unsafe:
          files: ["!**/region/**"]
          deny:
            - {pkg: unsafe, desc: address arithmetic stays in region}
  exclusions:
    rules:
      - path: ^(sched|experiments|scripts)/
        linters: [forbidigo]
formatters:
  enable: [gofmt]
