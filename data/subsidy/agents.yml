# The paper's network, with the numbers of its section 5. `loopcheck equilibrium` solves it.
# The last three parameters and the term `rent` are ours. At power 0 they do nothing.
format: 1
model: agents
sets: {m: 2, s: 2, d: 2}  # manufacturers, retailers, markets
parameters:
  beta_m: 0      # subsidy for each remade unit
  beta_d: 0      # subsidy for each returned unit
  theta: 0       # subsidy for each unit of emissions cut
  alpha: 0.5
  r: 0.2
  e_m: 1
  sigma_h: 0.95
  sigma_r: 0.85
  power: 0       # assumed: how far a manufacturer heeds its own effect on prices, from 0 to 1
  fall: 2        # assumed: at power 1 it expects one more unit sold to lower its price by this,
  rise: 0.5      # assumed: and one more unit taken back to raise the price of used units by this
define:
  new[m]: sum(s, q_ms_n[m,s])
  remade[m]: sum(s, q_ms_r[m,s])
  back[m]: sum(d, q_md[m,d])
  emitting[m]: q_m[m] + r*sigma_h*back[m]
  subsidy[m]: theta*e[m]*emitting[m] + beta_m*sigma_h*back[m]
  shipping[m,s]: 0.25*(q_ms_n[m,s] + q_ms_r[m,s])^2 + 0.5*(q_ms_n[m,s] + q_ms_r[m,s])
  selling[s,d]: 0.25*(q_sd_n[s,d] + q_sd_r[s,d])^2 + 0.5*(q_sd_n[s,d] + q_sd_r[s,d])
  bill[m,s]: p_ms_n[m,s]*q_ms_n[m,s] + p_ms_r[m,s]*q_ms_r[m,s]
  # What a manufacturer expects to gain from moving prices, by trading less than it does now.
  rent[m]: >-
    fall*(new_now[m] - new[m])*new[m] + fall*(remade_now[m] - remade[m])*remade[m]
    + rise*(back_now[m] - back[m])*back[m]
  prices_n: sum(d, p_d_n[d])
  prices_r: sum(d, p_d_r[d])
  returns: sum(m, back[m])
  emissions: sum(m, (e_m - e[m])*emitting[m])
  outlay: sum(m, subsidy[m]) + beta_d*returns
given:  # what everyone takes as fixed
  new_now[m]: new[m]
  remade_now[m]: remade[m]
  back_now[m]: back[m]
  shopping_n[s,d]: 0.15*q_sd_n[s,d]^2 + 1
  shopping_r[s,d]: 0.15*q_sd_r[s,d]^2 + 1
  bother: 0.5*returns + 3
trades:
  q_ms_n[m,s]: {seller: "manufacturer[m]", buyer: "retailer[s]", price: "p_ms_n[m,s]"}
  q_ms_r[m,s]: {seller: "manufacturer[m]", buyer: "retailer[s]", price: "p_ms_r[m,s]"}
  q_sd_n[s,d]: {seller: "retailer[s]", buyer: "market[d]", price: "p_sd_n[s,d]"}
  q_sd_r[s,d]: {seller: "retailer[s]", buyer: "market[d]", price: "p_sd_r[s,d]"}
  q_md[m,d]: {seller: "market[d]", buyer: "manufacturer[m]", price: "p_md[m,d]"}
agents:
  manufacturer[m]:
    chooses:
      q_m[m]: {}
      e[m]: {upper: e_m}
    maximises: >-
      sum(s, bill[m,s] - shipping[m,s]) + subsidy[m] + power*rent[m]
      - q_m[m]^2 - 0.2*q_m[m] - alpha*e[m]^2/2
      - sum(d, p_md[m,d]*q_md[m,d] + 0.25*(sigma_r*q_md[m,d])^2 + sigma_r*q_md[m,d] + 2.5)
    subject_to:
      lambda1[m]: new[m] <= q_m[m]
      lambda2[m]: remade[m] <= sigma_h*back[m]
  retailer[s]:
    maximises: >-
      sum(d, p_sd_n[s,d]*q_sd_n[s,d] + p_sd_r[s,d]*q_sd_r[s,d] - selling[s,d])
      - sum(m, bill[m,s] + shipping[m,s])
    subject_to:
      lambda3[s]: sum(d, q_sd_n[s,d]) <= sum(m, q_ms_n[m,s])
      lambda4[s]: sum(d, q_sd_r[s,d]) <= sum(m, q_ms_r[m,s])
  market[d]:
    maximises: >-
      sum(s, (p_d_n[d] - p_sd_n[s,d] - shopping_n[s,d])*q_sd_n[s,d])
      + sum(s, (p_d_r[d] - p_sd_r[s,d] - shopping_r[s,d])*q_sd_r[s,d])
      + sum(m, (p_md[m,d] + beta_d - bother)*q_md[m,d])
    subject_to:
      lambda5[d]: sum(m, q_md[m,d]) <= sum(s, q_sd_n[s,d] + q_sd_r[s,d])
variables:  # each price makes supply meet demand
  p_d_n[d]: >-
    sum(s, q_sd_n[s,d])
    - (60 - 1.2*p_d_n[d] + 0.5*(prices_n - p_d_n[d]) + 0.15*prices_r)
  p_d_r[d]: >-
    sum(s, q_sd_r[s,d])
    - (45 - p_d_r[d] + 0.3*(prices_r - p_d_r[d]) + 0.15*prices_n)
