# The basins of simulation 1 as a subsidy is added.
format: 1
model: ../assumed/game.yml
grid:
  S_y: {from: 0, to: 0.3, step: 0.01}
fixed: {start_x: 0.5, start_y: 0.5}
