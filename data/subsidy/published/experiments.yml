# How section 5 solves the model, and at which rates.
format: 1
step: 0.01
tolerance: 1.0e-6
policies: {G1: beta_d, G2: beta_m, G3: theta}
alone: [1, 2, 3, 4, 5, 6, 7, 8, 9]
together:
  theta: [3, 6, 9]
  beta_m: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  beta_d: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
