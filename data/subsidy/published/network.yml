# The numerical example of section 5, with no subsidy. Try it with `loopcheck equilibrium`.
# The paper prints sigma_h, sigma_r and alpha as delta_h, delta_r and a: see ../assumed/README.md.
format: 1
model: closed-loop
size: {manufacturers: 2, retailers: 2, markets: 2}
parameters:
  beta_m: 0
  beta_d: 0
  theta: 0
  alpha: 0.5
  r: 0.2
  e_m: 1
  sigma_h: 0.95
  sigma_r: 0.85
functions:
  production: q^2 + 0.2*q
  remanufacturing: 0.25*(sigma_r*q)^2 + sigma_r*q + 2.5
  wholesale_manufacturer: 0.25*(q_n + q_r)^2 + 0.5*(q_n + q_r)
  wholesale_retailer: 0.25*(q_n + q_r)^2 + 0.5*(q_n + q_r)
  retail: 0.25*(q_n + q_r)^2 + 0.5*(q_n + q_r)
  shopping_new: 0.15*q^2 + 1
  shopping_remanufactured: 0.15*q^2 + 1
  disutility: 0.5*total(q) + 3
  # With two markets, total(p) - p is the other market's price.
  demand_new: 60 - 1.2*p_n + 0.5*(total(p_n) - p_n) + 0.15*total(p_r)
  demand_remanufactured: 45 - p_r + 0.3*(total(p_r) - p_r) + 0.15*total(p_n)
