format: 1
model: closed-loop
size: {manufacturers: 1, retailers: 1, markets: 2}
parameters: {beta_m: 0, beta_d: 0, theta: 0, alpha: 100, e_m: 1, r: 0.2, sigma_h: 0.9, base: [19, 23]}
functions:
  production: q
  remanufacturing: q^2
  wholesale_manufacturer: q_n + q_r
  wholesale_retailer: 0
  retail: (q_n + q_r)^2/2
  shopping_new: 1
  shopping_remanufactured: 1
  disutility: 100 + total(q)
  demand_new: base - p_n
  demand_remanufactured: 1 - p_r
