# The equations of section 4. sum_m, sum_s and sum_d run over manufacturers, retailers and markets.
format: 1

# Each cost, and the name given here to its derivative by each of its arguments.
costs:
  c_m: {q_ms_n: dc_m_n, q_ms_r: dc_m_r}
  c_s: {q_ms_n: dc_s_n, q_ms_r: dc_s_r}
  c_d: {q_sd_n: dc_d_n, q_sd_r: dc_d_r}
  f_n: {q_m: df_n}
  f_r: {q_md: df_r}

# For each tier: its problem, the inequality that the paper derives (the bracket that goes with each
# variable; a multiplier's bracket is its constraint), and the stated number of variables.
tiers:
  manufacturer: # (1) to (4)
    objective: >-
      sum_s(q_ms_n*p_ms_n) + sum_s(q_ms_r*p_ms_r) - sum_d(q_md*p_md)
      + theta*(e*q_m + r*e*sigma_h*sum_d(q_md)) + beta_m*sigma_h*sum_d(q_md)
      - sum_s(c_m) - f_n - f_r - alpha*e^2/2
    rows:
      q_ms_n: -p_ms_n + dc_m_n + lambda1
      q_m: -theta*e + df_n - lambda1
      q_ms_r: -p_ms_r + dc_m_r + lambda2
      e: -theta*q_m - r*sigma_h*sum_d(q_md) + alpha*e
      q_md: p_md - theta*r*e*sigma_h - beta_m*sigma_h + df_r - lambda2*sigma_h
      lambda1: q_m - sum_s(q_ms_n)
      lambda2: sigma_h*sum_d(q_md) - sum_s(q_ms_r)
    dimension: M*(4 + 2*S + D)
  retailer: # (5) to (8)
    objective: >-
      sum_d(q_sd_n*p_sd_n) + sum_d(q_sd_r*p_sd_r) - sum_m(c_s)
      - sum_m(q_ms_n*p_ms_n) - sum_m(q_ms_r*p_ms_r) - sum_d(c_d)
    rows:
      q_ms_n: dc_s_n + p_ms_n - lambda3
      q_ms_r: dc_s_r + p_ms_r - lambda4
      q_sd_n: dc_d_n - p_sd_n + lambda3
      q_sd_r: dc_d_r - p_sd_r + lambda4
      lambda3: sum_m(q_ms_n) - sum_d(q_sd_n)
      lambda4: sum_m(q_ms_r) - sum_d(q_sd_r)
    dimension: 2*S*(M + D + 2)
  market: # (9) to (15); each condition is zero if its variable is positive, and otherwise not negative
    conditions:
      q_sd_n: c_n + p_sd_n - p_d_n
      p_d_n: q_d_n - sum_s(q_sd_n)
      q_sd_r: c_r + p_sd_r - p_d_r
      p_d_r: q_d_r - sum_s(q_sd_r)
      q_md: V - p_md - beta_d
    rows:
      q_sd_n: c_n + p_sd_n - p_d_n - lambda5
      q_sd_r: c_r + p_sd_r - p_d_r - lambda5
      p_d_n: sum_s(q_sd_n) - q_d_n
      p_d_r: sum_s(q_sd_r) - q_d_r
      q_md: V - p_md - beta_d + lambda5
      lambda5: sum_s(q_sd_n + q_sd_r) - sum_m(q_md)
    dimension: 2*D*(S + M + 1)

network: # (16)
  q_m: -theta*e + df_n - lambda1
  e: -theta*q_m - r*sigma_h*sum_d(q_md) + alpha*e
  q_ms_n: dc_s_n + dc_m_n + lambda1 - lambda3
  q_ms_r: dc_s_r + dc_m_r + lambda2 - lambda4
  q_sd_n: c_n + dc_d_n - p_d_n + lambda3 - lambda5
  q_sd_r: c_r + dc_d_r - p_d_r + lambda4 - lambda5
  q_md: V - beta_d - theta*r*e*sigma_h - beta_m*sigma_h + df_r - lambda2*sigma_h + lambda5
  p_d_n: sum_s(q_sd_n) - q_d_n
  p_d_r: sum_s(q_sd_r) - q_d_r
  lambda1: q_m - sum_s(q_ms_n)
  lambda2: sigma_h*sum_d(q_md) - sum_s(q_ms_r)
  lambda3: sum_m(q_ms_n) - sum_d(q_sd_n)
  lambda4: sum_m(q_ms_r) - sum_d(q_sd_r)
  lambda5: sum_s(q_sd_n + q_sd_r) - sum_m(q_md)

# The prices that the text reads off those inequalities: section, price, formula.
prices:
  - [4.2.1, p_ms_n, dc_m_n + df_n - theta*e]
  - [4.2.1, p_ms_r, dc_m_r + (p_md - theta*r*e*sigma_h - beta_m*sigma_h + df_r)/sigma_h]
  - [4.2.1, p_md, theta*r*e*sigma_h + lambda2*sigma_h - df_r + beta_m*sigma_h]
  - [4.2.2, p_sd_n, dc_d_n + dc_s_n + p_ms_n]
  - [4.2.2, p_sd_r, dc_d_r + dc_s_r]
  - [4.2.2, p_sd_r, dc_d_r + dc_s_r + p_ms_r]
  - [4.2.3, p_d_n, p_sd_n + c_n - lambda5]
  - [4.2.3, p_d_r, c_r + p_sd_r - lambda5]
  - [4.2.3, p_md, V - beta_d + lambda5]
  - [4.2.3, p_md, V - beta_d + p_d_r - c_r - p_sd_r]
  - [4.2.3, p_md, V - beta_d + p_d_n - c_n - p_sd_n]
