format: 1
models: {chain: chain.yml}
claims:
  - id: wholesale
    value: {of: chain.w, printed: "45.0"}
  - id: retail
    value: {of: "chain.p[north]", printed: 70}
    verdict: not-reproduced
  - id: passes-on
    trend: {of: chain.w, rises_with: c, over: {c: {from: 1, to: 15}}}
