# The mixed equilibrium of section 5.1, as printed. The numbered equations stand in ../claims.yml.
format: 1
x_star: (C_r - theta*pi_f - S_0)/(pi_r - S_0 + pi_fj)
y_star: (C_m - gamma*pi_m - d)/(pi_e + pi_mj)
