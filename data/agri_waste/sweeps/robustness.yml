# Each number of simulation 1 between half and one and a half times its value (an assumed range),
# without a subsidy and with that of simulation 5.
format: 1
model: ../assumed/game.yml
sample:
  size: 1000
  seed: 0
  ranges:
    pi_e: {from: 0.2, to: 0.6}
    pi_mj: {from: 0.1, to: 0.3}
    gamma: {from: 0.05, to: 0.15}
    pi_m: {from: 1, to: 3}
    C_m: {from: 0.5, to: 1.5}
    d: {from: 0.15, to: 0.45}
    pi_r: {from: 0.25, to: 0.75}
    S_0: {from: 0.25, to: 0.75}
    pi_fj: {from: 0.15, to: 0.45}
    theta: {from: 0.1, to: 0.3}
    pi_f: {from: 0.75, to: 2.25}
    C_r: {from: 0.5, to: 1.5}
grid:
  S_y: [0, 1]
fixed: {start_x: 0.5, start_y: 0.5}
