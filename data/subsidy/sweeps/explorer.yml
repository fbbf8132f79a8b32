# The positions of the explorer's sliders. The second alpha is assumed.
format: 1
model: ../published/network.yml
grid:
  alpha: [0.5, 300]
  theta: {from: 0, to: 10, step: 2}
  beta_m: {from: 0, to: 10, step: 2}
  beta_d: {from: 0, to: 10, step: 2}
