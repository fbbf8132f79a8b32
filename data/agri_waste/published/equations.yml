# The right-hand sides as printed. An equation printed in several forms
# lists each. U_1 and U_2 are the averages, which the paper writes with a bar.
format: 1
equations:
  "1":
    U_1m: (1 + gamma)*pi_m + y*pi_e - C_m - C_g + d
  "2":
    U_1n: pi_m - y*pi_mj - C_g
  "3":
    U_1: x*U_1m + (1 - x)*U_1n
  "4":
    F_x:
      - x*(U_1m - U_1)
      - x*(1 - x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d]
  "5":
    U_2r: (1 + theta)*pi_f + x*pi_r - C_r - C_g + S_0
  "6":
    U_2n: x*S_0 + pi_f - x*pi_fj - C_g
  "7":
    U_2: y*U_2r + (1 - y)*U_2n
  "8":
    F_y:
      - y*(U_2r - U_2)
      - y*(1 - y)*(U_2r - U_2n)
      - y*(1 - y)*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r]
  "9":
    F_x: x*(1 - x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d]
    F_y: y*(1 - y)*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r]
  "10":
    J_11: 1 - 2*x*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d]
    J_12: x*(1 - x)*(pi_e + pi_mj)
    J_21: y*(1 - y)*(pi_r - S_0 + pi_fj)
    J_22: 1 - 2*y*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r]
  "11":
    F_x: x*(1 - x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d + S_y]
    F_y: y*(1 - y)*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r + S_y]
  "12":
    J_11: 1 - 2*x*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d + S_y]
    J_12: x*(1 - x)*(pi_e + pi_mj)
    J_21: y*(1 - y)*(pi_r - S_0 + pi_fj)
    J_22: 1 - 2*y*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r + S_y]
  # Unnumbered: the mixed equilibrium of section 5.1, and the Jacobian at (1, 1) in section 6.
  E4:
    x_star: (C_r - theta*pi_f - S_0)/(pi_r - S_0 + pi_fj)
    y_star: (C_m - gamma*pi_m - d)/(pi_e + pi_mj)
  corner:
    det: (pi_e + pi_mj + gamma*pi_m - C_m + d + S_y)*(pi_r + pi_fj + theta*pi_f - C_r + S_y)
    tr: -(pi_e + pi_mj + gamma*pi_m - C_m + d + S_y) - (pi_r + pi_fj + theta*pi_f - C_r + S_y)
