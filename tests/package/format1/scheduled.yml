format: 1
advantages: {x: push, y: -1}
parameters: {push: 1}
schedule:
  push: {2: 0}
start: [0.5, 0.5]
until: 5
