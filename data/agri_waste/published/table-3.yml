# Table 3, with the subsidy S_y. Each cell lists the reprocessor's payoff, then the recycler's.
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
