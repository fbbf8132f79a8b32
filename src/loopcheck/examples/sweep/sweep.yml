# How large a subsidy gets collection going, as the round gets dearer?
#   loopcheck sweep sweep.yml --out results
# Then open results/index.html.
format: 1
model: game.yml     # or `notebook: subsidy/equilibrium`, or the path of a notebook of your own
grid:               # every combination
  subsidy: {from: 0, to: 1.8, step: 0.2}   # both ends included
  route: [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4]
fixed: {price: 3}   # set, but not varied
timeout: 60         # seconds for each point

# In place of the grid, name the points:
# points:
#   - {subsidy: 0, route: 1}
#   - {subsidy: 1, route: 3}
#
# or spread a sample evenly over ranges (a Latin hypercube):
# sample:
#   size: 200
#   seed: 0
#   ranges:
#     subsidy: {from: 0, to: 1.8}
#     route: {from: 0.5, to: 4}
#     effort: {from: 1, to: 3}
