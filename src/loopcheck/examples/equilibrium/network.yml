# A closed-loop network with unequal members. All its numbers are invented.
#
#   loopcheck equilibrium network.yml
#   loopcheck equilibrium network.yml -p theta 6 --report report
#   loopcheck equilibrium network.yml --budget 100 --aim emissions
format: 1
model: closed-loop
size: {manufacturers: 2, retailers: 3, markets: 3}

# A parameter is one number, a list or list of rows with a value for each member
# or link of the function that uses it, or the name of a CSV file that holds those.
# It may also be a formula of other parameters.
parameters:
  beta_m: 2        # subsidy for each remanufactured product, paid to its maker
  beta_d: 1        # subsidy for each returned product, paid to the consumer
  theta: 3         # subsidy for each unit of emissions cut
  alpha: [400, 600]  # cutting e from each product's emissions costs alpha*e^2/2
  e_m: 1           # a new product's emissions before any cut
  r: 0.2           # a remanufactured product emits this share of a new one's emissions
  sigma_h: 0.9     # remanufactured products from each returned one
  # The rest are your own.
  make: [0.6, 0.9]           # each manufacturer
  haul: [[1, 2, 6],          # a row for each manufacturer, a column for each retailer
         [5, 2, 1]]
  deliver: [[1, 4, 9],       # a row for each retailer, a column for each market
            [4, 1, 4],
            [9, 4, 1]]
  appetite: [70, 55, 40]     # each market

# Formulas use + - * / ^, brackets, exp, log, sqrt, max, min, abs. q is a flow and p a price;
# _n is new and _r remanufactured. total(x) sums x, in disutility and demand only.
functions:
  production: make*q^2 + 2*q                                     # each manufacturer
  remanufacturing: 0.2*q^2 + q                                   # each manufacturer and market
  wholesale_manufacturer: 0.2*(q_n + q_r)^2 + haul*(q_n + q_r)   # each manufacturer and retailer
  wholesale_retailer: 0.1*(q_n + q_r)^2                          # the same links
  retail: 0.2*(q_n + q_r)^2 + deliver*(q_n + q_r)                # each retailer and market
  shopping_new: 0.3*q^1.5 + 1                                    # consumers' cost of one unit, the same links
  shopping_remanufactured: 0.3*q^1.5 + 1
  disutility: 0.4*total(q) + 3                                   # of returning one unit; each manufacturer and market
  demand_new: appetite - 0.8*p_n + 0.2*p_r + 0.05*total(p_n)     # each market
  demand_remanufactured: 0.6*appetite - 0.9*p_r + 0.2*p_n + 0.05*total(p_r)
