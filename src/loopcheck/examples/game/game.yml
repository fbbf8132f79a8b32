# Will farmers return their plastic film, and will a recycler take it? The numbers are invented.
#   loopcheck game game.yml
#   loopcheck game game.yml --vary S 0 3 --vary F 0 3 --report report
format: 1

players:                  # any number of players, two or more strategies each
  farmer: [return, burn]
  recycler: [collect, wait]
  government: [support, ignore]

# One line for each combination of strategies, with one formula for each player, in the order above.
# A formula has numbers, names, + - * / ^, brackets, and exp, log, sqrt, max, min and abs.
# Put one with a comma in quotes, as in "max(0, P - C)".
payoffs:
  return, collect, support: [P - C + S, V - P - K, B - S - M]
  return, collect, ignore:  [P - C,     V - P - K, B]
  return, wait, support:    [S - C,     0,         -S - M]
  return, wait, ignore:     [-C,        0,         0]
  burn, collect, support:   [-F,        -K,        F - M - D]
  burn, collect, ignore:    [0,         -K,        -D - L]
  burn, wait, support:      [-F,        0,         F - M - D]
  burn, wait, ignore:       [0,         0,         -D - L]

parameters:               # a number or a formula of the others; change one for a run with -p NAME VALUE
  P: 3      # price of a load of film
  C: 2      # the farmer's cost of gathering it
  V: 8      # its value to the recycler
  K: 2      # the recycler's cost of a collection round
  S: 0.5    # subsidy for returning
  F: 0.3    # fine for burning
  M: 1      # the government's cost of running the scheme
  B: 4      # public benefit of recycling
  D: 3      # public damage from burning
  L: 2      # the government's loss of standing if it ignores burning

start: [0.3, 0.4, 0.5]    # shares that return (x), collect (y) and support (z)
until: 20

# A parameter may change with time:
# schedule:
#   S: {5: 0}                  # ends at t = 5
#   F: {2: F*exp(2 - t)}       # tapers from t = 2 on

# If a paper prints only dx/dt = x(1 - x)*(...), type the brackets in place of players and payoffs:
# advantages:
#   x: P*y - C + S
#   y: (V - P)*x - K
