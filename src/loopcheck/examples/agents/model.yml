# Two battery makers sell in three towns, and buy used cells from two collectors to save on new material.
# Every number is invented.
format: 1
model: agents
sets:
  i: [north, south]                # makers
  k: {same_as: i}                  # a second index over the makers
  j: [port, mill, hill]            # towns
  c: [depot, vans]                 # collectors
parameters:
  size[j]: [100, 80, 60]           # the price at which a town buys nothing
  cost[i]: [20, 24]                # of a battery from new material
  freight[i,j]: [[2, 6, 9], [8, 3, 2]]
  limit[i]: [55, 80]
  saving: 12                       # on a battery made from used cells
  effort[c]: [0.2, 0.4]            # how fast collecting gets harder
  subsidy: 2                       # for each cell collected
define:                            # agents see through these, so the makers know that they move the price
  price[j]: size[j] - sum(k, q[k,j])
  returned: sum(c, sum(i, used[c,i]))
trades:                            # seller and buyer both take the price as fixed
  used[c,i]:
    seller: collector[c]
    buyer: maker[i]
    price: w[c,i]
agents:
  maker[i]:
    chooses:
      q[i,j]: {}                   # at least 0, unless `lower` says otherwise
    maximises: >-
      sum(j, (price[j] - cost[i] - freight[i,j])*q[i,j])
      + sum(c, (saving - w[c,i])*used[c,i] - 0.1*used[c,i]^2)
    subject_to:
      capacity[i]: sum(j, q[i,j]) <= limit[i]
      reuse[i]: sum(c, used[c,i]) <= 0.4*sum(j, q[i,j])
  collector[c]:
    maximises: sum(i, (w[c,i] + subsidy)*used[c,i]) - effort[c]*sum(i, used[c,i])^2
