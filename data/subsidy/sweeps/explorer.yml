# The positions of the explorer's sliders.
format: 1
model: ../published/network.yml
fixed: {alpha: 0.5, reading: derived}
grid:
  theta: {from: 0, to: 10, step: 2}
  beta_m: {from: 0, to: 10, step: 2}
  beta_d: {from: 0, to: 10, step: 2}
