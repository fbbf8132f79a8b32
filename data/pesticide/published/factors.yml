# Section 2.3.1.
format: 1
clusters:   # in the order of the text
  infrastructure: [construction cost, operation cost, maintenance cost, location]
  social impact: [negative externality, policy support]
  transport: [transport volume, transport distance, vehicle choice]
  waste: [quantity, type, quality]
# The vector R of equation 4. The text does not say which weight belongs to which factor.
weights: ["0.026", "0.139", "0.141", "0.066", "0.009", "0.073", "0.076", "0.025", "0.063", "0.011", "0.048", "0.067"]
called_large:
  [type, quantity, location, operation cost, transport volume, construction cost, negative externality, transport distance]
consistency_limit: "0.1"
