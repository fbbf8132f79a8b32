# What sections 4 to 7 say that the subsidies do, by claim. Outcomes are named as in loopcheck.network:
# recycling_rate is the paper's h, and emissions its e_total.
# `grid` is `alone` (section 5.1) or `together` (section 5.2).
format: 1

# As each subsidy in `raising` goes up, from `low` to `high` if given, these outcomes rise and those fall.
trends:
  carbon-prices: [{raising: [theta], falls: [p_ms_n, p_ms_r, p_sd_n, p_sd_r]}]
  remanufacturing-prices: [{raising: [beta_m], falls: [p_ms_r, p_sd_r], rises: [p_md]}]
  new-prices: [{raising: [beta_m], falls: [p_ms_n, p_sd_n]}]
  carbon-recycling-price: [{raising: [theta], rises: [p_md]}]
  consumer-prices: [{raising: [beta_d], falls: [p_md, p_d_n, p_d_r]}]
  consumer-recycling-price: [{raising: [beta_d], rises: [p_md]}]

  betas-recycling: [{raising: [beta_d, beta_m], rises: [q_ms_r, q_md, recycling_rate]}]
  betas-new: [{raising: [beta_d, beta_m], rises: [q_ms_n]}]
  betas-abatement: [{raising: [beta_d, beta_m], rises: [e]}]
  betas-emissions: [{raising: [beta_d, beta_m], falls: [emissions]}]
  betas-profits:
    - {raising: [beta_d, beta_m], rises: [manufacturer_profit, retailer_profit, total_profit]}
  carbon-abatement: [{raising: [theta], rises: [e], falls: [emissions]}]
  carbon-new: [{raising: [theta], rises: [q_ms_n, retailer_profit]}]
  carbon-recycling: [{raising: [theta], rises: [recycling_rate, q_md, q_ms_r]}]
  manufacturer-peak:
    - {raising: [theta], low: 0, high: 6, rises: [manufacturer_profit]}
    - {raising: [theta], low: 6, high: 9, falls: [manufacturer_profit]}
  system-peak:
    - {raising: [theta], low: 0, high: 8, rises: [total_profit]}
    - {raising: [theta], low: 8, high: 9, falls: [total_profit]}
  # Section 6.3.1 recommends a "medium" rate; section 5.2 calls rates up to 6 medium or low.
  advice:
    - raising: [theta]
      high: 6
      rises: [manufacturer_profit, retailer_profit, total_profit, e, recycling_rate]

  together-flows:
    - {grid: together, raising: [beta_d, beta_m, theta], rises: [q_ms_n, q_ms_r, q_md, recycling_rate]}
  together-emissions:
    - {grid: together, raising: [theta, beta_d, beta_m], rises: [e], falls: [emissions]}
  together-profits:
    - {grid: together, raising: [beta_d, beta_m], rises: [manufacturer_profit, retailer_profit]}
    - {grid: together, raising: [theta], rises: [retailer_profit]}
  together-peak:
    - {grid: together, raising: [theta], low: 3, high: 6, rises: [manufacturer_profit]}
    - {grid: together, raising: [theta], low: 6, high: 9, falls: [manufacturer_profit]}
  together-system:
    - {grid: together, raising: [theta], betas_below: 7, rises: [total_profit]}

# At equal rates, the subsidy `first` gives more of these outcomes and less of those than each one in
# `than`. On the grid `together` it is the size of the change that is compared.
rankings:
  carbon-cleanest: [{first: theta, than: [beta_d, beta_m], more: [e, q_ms_n], less: [emissions]}]
  carbon-recycles-most: [{first: theta, than: [beta_d, beta_m], more: [recycling_rate, q_md, q_ms_r]}]
  carbon-retailers: [{first: theta, than: [beta_d, beta_m], more: [retailer_profit]}]
  consumer-ahead:
    - {first: beta_d, than: [beta_m], more: [q_md, q_ms_r, retailer_profit], less: [emissions]}
    - {first: beta_d, than: [beta_m], more: [recycling_rate], or_equal: true}
  consumer-ahead-new: [{first: beta_d, than: [beta_m], more: [q_ms_n, e]}]
  # The paper gives no number for "low" and "high", so only its lowest and highest rates are tested.
  best-policy:
    - {first: theta, than: [beta_d, beta_m], low: 1, high: 1, more: [manufacturer_profit, total_profit]}
    - {first: beta_d, than: [theta, beta_m], low: 9, high: 9, more: [manufacturer_profit, total_profit]}
  together-dominates:
    - {grid: together, first: theta, than: [beta_d], more: [q_md, q_ms_n, q_ms_r, recycling_rate, e, emissions]}
    - {grid: together, first: beta_d, than: [beta_m], more: [q_md, q_ms_n, q_ms_r, recycling_rate, e, emissions]}
  together-consumer: [{grid: together, first: beta_d, than: [beta_m], more: [total_profit]}]

# Section 5.2: the system's profit gains less from theta above this rate than below it.
slows_above: 6

# Section 5.1 also ranks the rows of Table 3 itself, at every rate, from the largest down.
table_order:
  q_ms_n: [G3, G1, G2]
  q_ms_r: [G3, G1, G2]
  q_md: [G3, G1, G2]
  recycling_rate: [G3, G1, G2] # G1 may equal G2
  e: [G3, G1, G2]
  emissions: [G2, G1, G3]
