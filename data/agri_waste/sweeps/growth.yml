# Which corners are stable, for the two growth rates. The values are the centres of the map's cells.
format: 1
model: ../assumed/game.yml
grid:
  gamma: {from: 0.005, to: 0.595, step: 0.01}
  theta: {from: 0.005, to: 0.595, step: 0.01}
fixed: {start_x: 0.5, start_y: 0.5}
