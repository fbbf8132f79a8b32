# The game that the sweeps solve: Table 3 with the numbers of simulation 1. A test ties both to ../published.
# C_g, start and until are assumed; README.md says why.
format: 1
players:
  reprocessor: [optimise, refuse]
  recycler: [optimise, refuse]
payoffs:
  optimise, optimise:
    - (1 + gamma)*pi_m - C_m - C_g + d + pi_e + S_y
    - (1 + theta)*pi_f - C_r - C_g + S_0 + pi_r + S_y
  optimise, refuse:
    - (1 + gamma)*pi_m - C_m - C_g + d + S_y
    - pi_f + S_0 - pi_fj - C_g
  refuse, optimise:
    - pi_m - pi_mj - C_g
    - (1 + theta)*pi_f - C_r - C_g + S_0 + S_y
  refuse, refuse:
    - pi_m - C_g
    - pi_f - C_g
parameters:
  pi_e: 0.4
  pi_mj: 0.2
  gamma: 0.1
  pi_m: 2
  C_m: 1
  d: 0.3
  pi_r: 0.5
  S_0: 0.5
  pi_fj: 0.3
  theta: 0.2
  pi_f: 1.5
  C_r: 1
  S_y: 0
  C_g: 0.1
start: [0.5, 0.5]
until: 100
