# Six policies in each of 100 economies. The ranges are assumed.
format: 1
model: ../published/network.yml
sample:
  size: 100
  seed: 0
  ranges:
    alpha: {from: 0.5, to: 1000, scale: log}
    r: {from: 0.05, to: 0.95}
    sigma_h: {from: 0.5, to: 1}
    sigma_r: {from: 0.5, to: 1}
points:
  - {beta_m: 0, beta_d: 0, theta: 0}
  - {beta_m: 9, beta_d: 0, theta: 0}
  - {beta_m: 0, beta_d: 9, theta: 0}
  - {beta_m: 0, beta_d: 0, theta: 3}
  - {beta_m: 0, beta_d: 0, theta: 6}
  - {beta_m: 0, beta_d: 0, theta: 9}
