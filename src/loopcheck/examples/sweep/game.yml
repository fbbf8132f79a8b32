# The model that sweep.yml varies. `loopcheck game game.yml` solves it at the values below.
format: 1
players:
  farmer: [return, dump]          # empty pesticide containers
  collector: [collect, stay away]
payoffs:                          # the farmer's, then the collector's
  return, collect: [price + subsidy - effort, value - price - route]
  return, stay away: [subsidy - effort, 0]
  dump, collect: [0, -route]
  dump, stay away: [0, 0]
parameters:
  price: 3      # what the collector pays for a load
  subsidy: 0.5  # what the government adds
  effort: 2     # the farmer's cost of rinsing and carrying it
  value: 8      # what the load is worth to the collector
  route: 2      # the cost of driving the round
start: [0.3, 0.3]
until: 50
