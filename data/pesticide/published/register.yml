# Section 2.2: the least share of purchased packages that a farmer must return.
format: 1
required_share: "0.90"
