# What drives each factor, graded 1 (slightly), 2 (clearly) or 3 (strongly). The grades are model-written
# common sense, not a survey, and were fixed before any weight was computed.
format: 1

# Two drivers that are 0, 1 or 2 grades apart are judged this many times as important.
# A cluster's grade for another cluster is the highest grade between their factors.
scale: [1, 3, 5]

drivers:
  construction cost:   # land and size set the bill; grants and shielding adjust it
    {location: 3, operation cost: 1, policy support: 2, negative externality: 1, quantity: 3, type: 1}
  operation cost:      # mostly throughput, then how hard the waste is to sort and clean
    {maintenance cost: 2, construction cost: 1, location: 1, policy support: 1, quantity: 3, type: 2, quality: 2}
  maintenance cost:    # what was built, and how hard it is worked
    {construction cost: 3, operation cost: 2, location: 1, quantity: 2, type: 2, quality: 1}
  location:            # a planner weighs the bill, the neighbours and the haul
    {construction cost: 3, operation cost: 2, maintenance cost: 1, negative externality: 3, policy support: 2,
     transport distance: 3, transport volume: 2, vehicle choice: 1}
  negative externality:   # who lives nearby, and what is handled there
    {location: 3, transport volume: 2, vehicle choice: 1, type: 3, quantity: 2, quality: 1}
  policy support:      # governments answer harm first and cost second
    {construction cost: 2, operation cost: 1, negative externality: 3, quantity: 2, quality: 1}
  transport volume:    # what is handed in has to be moved
    {location: 2, vehicle choice: 1, quantity: 3, type: 1, quality: 1}
  transport distance:  # the sites, and detours around homes
    {location: 3, negative externality: 1, policy support: 1}
  vehicle choice:      # the load and the trip
    {operation cost: 2, maintenance cost: 1, transport volume: 3, transport distance: 2, type: 2, quality: 1}
  quantity:            # farmers return more when they must and when it is near
    {location: 2, operation cost: 1, policy support: 3, transport distance: 2}
  type:                # rules on packaging
    {policy support: 2, negative externality: 1, quality: 1}
  quality:             # the material, rules on rinsing, and damage on the way
    {policy support: 2, transport distance: 1, vehicle choice: 1, type: 3, quantity: 1}
