format: 1
model: problem.yml
grid:
  a: {from: 1, to: 5, step: 2}
