# Section 5.1 with the assumed cost of abatement.
format: 1
model: ../published/network.yml
fixed: {alpha: 300, reading: derived}
points:
  - {beta_m: 0, beta_d: 0, theta: 0}
  - {beta_m: 1, beta_d: 0, theta: 0}
  - {beta_m: 2, beta_d: 0, theta: 0}
  - {beta_m: 3, beta_d: 0, theta: 0}
  - {beta_m: 4, beta_d: 0, theta: 0}
  - {beta_m: 5, beta_d: 0, theta: 0}
  - {beta_m: 6, beta_d: 0, theta: 0}
  - {beta_m: 7, beta_d: 0, theta: 0}
  - {beta_m: 8, beta_d: 0, theta: 0}
  - {beta_m: 9, beta_d: 0, theta: 0}
  - {beta_m: 0, beta_d: 1, theta: 0}
  - {beta_m: 0, beta_d: 2, theta: 0}
  - {beta_m: 0, beta_d: 3, theta: 0}
  - {beta_m: 0, beta_d: 4, theta: 0}
  - {beta_m: 0, beta_d: 5, theta: 0}
  - {beta_m: 0, beta_d: 6, theta: 0}
  - {beta_m: 0, beta_d: 7, theta: 0}
  - {beta_m: 0, beta_d: 8, theta: 0}
  - {beta_m: 0, beta_d: 9, theta: 0}
  - {beta_m: 0, beta_d: 0, theta: 1}
  - {beta_m: 0, beta_d: 0, theta: 2}
  - {beta_m: 0, beta_d: 0, theta: 3}
  - {beta_m: 0, beta_d: 0, theta: 4}
  - {beta_m: 0, beta_d: 0, theta: 5}
  - {beta_m: 0, beta_d: 0, theta: 6}
  - {beta_m: 0, beta_d: 0, theta: 7}
  - {beta_m: 0, beta_d: 0, theta: 8}
  - {beta_m: 0, beta_d: 0, theta: 9}
