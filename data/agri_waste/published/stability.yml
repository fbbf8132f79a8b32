# What sections 5 and 6 say about the equilibria. A point is [x, y].
format: 1
corners: [[0, 0], [0, 1], [1, 0], [1, 1]]             # section 5.1, which adds E4
subsidised_equilibria: [[0, 0], [0, 1], [1, 0], [1, 1]]  # section 6

# Each proposition: when these formulas have these signs, `stable` is the stable point.
# `saddles` and `unstable` are the labels that section 5.2 gives the other corners under the same condition.
propositions:
  1:
    negative: [gamma*pi_m - C_m + d, theta*pi_f + S_0 - C_r]
    stable: [0, 0]
  2:
    negative: [pi_e + pi_mj + gamma*pi_m - C_m + d]
    positive: [theta*pi_f + S_0 - C_r]
    stable: [0, 1]
    strategies: [refuse, optimise]  # section 5.2 (2): the reprocessor's, then the recycler's
    saddles: [[0, 0], [1, 0]]
    unstable: [[1, 1]]
  3:
    positive: [gamma*pi_m - C_m + d]
    negative: [pi_r + pi_fj + theta*pi_f - C_r]
    stable: [1, 0]
    saddles: [[0, 0], [0, 1]]
    unstable: [[1, 1]]
  4:
    positive: [pi_e + pi_mj + gamma*pi_m - C_m + d, pi_r + pi_fj + theta*pi_f - C_r]
    stable: [1, 1]
    saddles: [[0, 1], [1, 0]]
    unstable: [[0, 0]]
