# The same market, with the maker and the shop as one firm.
format: 1
model: agents
parameters: {a: 100, b: 2, c: 10, t: 0}
define:
  demand: a - b*p
agents:
  firm: {chooses: {p: {}}, maximises: (p - c - t)*demand}
