format: 1
model: complementarity
variables:
  x: {condition: x + y - a}
  y: {condition: y - 9, upper: 2, start: 1}
parameters: {a: 5}
