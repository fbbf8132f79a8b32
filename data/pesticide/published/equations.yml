# The printed equations that claims rest on.
format: 1
# Equation 6: the distance from the facility (X, Y) to demand point i, which is at (x_i, y_i).
distance: sqrt((X - x_0)^2 + (Y - y_0)^2)
# Equation 8: a depot of size s, with a constant u.
storage_cost: s*sqrt(u)
marginal_cost: u*sqrt(s)/(2*s)
# The summed terms of equations 10 to 12, of 13 and of 15, without their summation signs.
economic_cost: N_b*Y_b + N_c*Y_c + N_d*Y_d
  + l_ab*X_ab*d_ab + l_bc*X_bc*d_bc + l_ck*X_ck*d_ck + l_cd*X_cd*d_cd
  + m_a*f_a + X_ab*f_b + X_bc*f_c + X_ck*f_k
# Equation 13 writes Y_2 for the processing centre's switch, which equation 15 calls Y_c.
nuisance: X_bc*P_c*Q^ei*Y_c
objective: N_b*Y_b + N_c*Y_c + N_d*Y_d
  + l_ab*X_ab*d_ab + l_bc*X_bc*d_bc + l_ck*X_ck*d_ck + l_cd*X_cd*d_cd
  + X_ab*f_b + X_bc*f_c + X_ck*f_k + X_bc*P_c*Q^ei*Y_c
