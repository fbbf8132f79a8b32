# What sections 4 to 7 say that the subsidies do, by claim. The names of outcomes are those of
# loopcheck.papers.subsidy.names. `grid` is `alone` (section 5.1) or `together` (section 5.2).
format: 1

# As each subsidy in `raising` goes up, from `low` to `high` if given, these outcomes rise and those fall.
trends:
  carbon-prices: [{raising: [theta], falls: [p_ms_n, p_ms_r, p_sd_n, p_sd_r]}]
  remanufacturing-prices: [{raising: [beta_m], falls: [p_ms_r, p_sd_r], rises: [p_md]}]
  new-prices: [{raising: [beta_m], falls: [p_ms_n, p_sd_n]}]
  carbon-recycling-price: [{raising: [theta], rises: [p_md]}]
  consumer-prices: [{raising: [beta_d], falls: [p_md, p_d_n, p_d_r]}]
  consumer-recycling-price: [{raising: [beta_d], rises: [p_md]}]

  betas-recycling: [{raising: [beta_d, beta_m], rises: [q_ms_r, q_md, h]}]
  betas-new: [{raising: [beta_d, beta_m], rises: [q_ms_n]}]
  betas-abatement: [{raising: [beta_d, beta_m], rises: [e]}]
  betas-emissions: [{raising: [beta_d, beta_m], falls: [e_total]}]
  betas-profits: [{raising: [beta_d, beta_m], rises: [profit_m, profit_s, profit_total]}]
  carbon-abatement: [{raising: [theta], rises: [e], falls: [e_total]}]
  carbon-new: [{raising: [theta], rises: [q_ms_n, profit_s]}]
  carbon-recycling: [{raising: [theta], rises: [h, q_md, q_ms_r]}]
  manufacturer-peak:
    - {raising: [theta], low: 0, high: 6, rises: [profit_m]}
    - {raising: [theta], low: 6, high: 9, falls: [profit_m]}
  system-peak:
    - {raising: [theta], low: 0, high: 8, rises: [profit_total]}
    - {raising: [theta], low: 8, high: 9, falls: [profit_total]}

  together-flows:
    - {grid: together, raising: [beta_d, beta_m, theta], rises: [q_ms_n, q_ms_r, q_md, h]}
  together-emissions:
    - {grid: together, raising: [theta, beta_d, beta_m], rises: [e], falls: [e_total]}
  together-profits:
    - {grid: together, raising: [beta_d, beta_m], rises: [profit_m, profit_s]}
    - {grid: together, raising: [theta], rises: [profit_s]}
  together-peak:
    - {grid: together, raising: [theta], low: 3, high: 6, rises: [profit_m]}
    - {grid: together, raising: [theta], low: 6, high: 9, falls: [profit_m]}
  together-system:
    - {grid: together, raising: [theta], betas_below: 7, rises: [profit_total]}

# At equal rates, the subsidy `first` gives more of these outcomes and less of those than each one in
# `than`. On the grid `together` it is the size of the change that is compared.
rankings:
  carbon-cleanest: [{first: theta, than: [beta_d, beta_m], more: [e, q_ms_n], less: [e_total]}]
  carbon-recycles-most: [{first: theta, than: [beta_d, beta_m], more: [h, q_md, q_ms_r]}]
  carbon-retailers: [{first: theta, than: [beta_d, beta_m], more: [profit_s]}]
  consumer-ahead:
    - {first: beta_d, than: [beta_m], more: [q_md, q_ms_r, profit_s], less: [e_total]}
    - {first: beta_d, than: [beta_m], more: [h], or_equal: true}
  consumer-ahead-new: [{first: beta_d, than: [beta_m], more: [q_ms_n, e]}]
  # The paper gives no number for "low" and "high", so only its lowest and highest rates are tested.
  best-policy:
    - {first: theta, than: [beta_d, beta_m], low: 1, high: 1, more: [profit_m, profit_total]}
    - {first: beta_d, than: [theta, beta_m], low: 9, high: 9, more: [profit_m, profit_total]}
  together-dominates:
    - {grid: together, first: theta, than: [beta_d], more: [q_md, q_ms_n, q_ms_r, h, e, e_total]}
    - {grid: together, first: beta_d, than: [beta_m], more: [q_md, q_ms_n, q_ms_r, h, e, e_total]}
  together-consumer: [{grid: together, first: beta_d, than: [beta_m], more: [profit_total]}]

# Section 5.2: the system's profit gains less from theta above this rate than below it.
slows_above: 6
