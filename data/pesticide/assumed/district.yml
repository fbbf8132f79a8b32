# The rule that draws a district. None of it is in the paper. It was fixed before any plan was solved.
format: 1

# The district is a square with Table 1's total area, cut into equal cells. The twelve areas are dealt
# to the cells at random, and each sits at a random point of the middle part of its cell.
columns: 4
rows: 3
middle: 0.6

# Money is counted in hauls: one haul carries one lot (10,000 packages) one km to a recycling centre.
# Later legs carry baled or treated waste in larger lorries, and cost less.
rates: {recycling: 1.0, processing: 0.5, redistribution: 0.4, landfill: 0.4}

# Every area is a candidate in each of these tiers. Each value is drawn evenly between its two ends.
#   fixed_cost  as a share of the cost of hauling all the waste once across the district: a few per cent,
#               so that neither building nor transport swamps the other, and most for a processing plant.
#   unit_cost   in hauls for a lot. Equation 12 charges nothing at a redistribution centre.
#   capacity    as a share of all the waste. The lower end is the least multiple of 5% that holds the
#               largest load of a centre in Table 2, so no draw rules out the printed sites.
#               Equation 16 sets no capacity for redistribution.
candidates:
  recycling: {fixed_cost: [0.015, 0.025], unit_cost: [1, 2], capacity: [0.35, 0.65]}
  processing: {fixed_cost: [0.04, 0.06], unit_cost: [2, 4], capacity: [0.35, 0.65]}
  redistribution: {fixed_cost: [0.02, 0.04], unit_cost: [0, 0]}

# The one landfill is the existing one, free to open. All plans pay this on the same amount.
landfill_unit_cost: 1

# Equation 13 does not define P_c or Q^ei. We take their product to be the population of the plant's
# area, counted in this many residents.
residents: 10000
