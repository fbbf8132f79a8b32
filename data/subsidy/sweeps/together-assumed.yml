# Section 5.2 with the assumed cost of abatement.
format: 1
model: ../published/network.yml
fixed: {alpha: 300, reading: derived}
grid:
  theta: [3, 6, 9]
  beta_m: {from: 1, to: 10, step: 1}
  beta_d: {from: 1, to: 10, step: 1}
