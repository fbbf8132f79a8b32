format: 1
players:
  maker: [take back, refuse]
  buyer: [return, discard]
payoffs:
  take back, return: [gain, 2]
  take back, discard: [-1, 0]
  refuse, return: [0, -2]
  refuse, discard: [0, 0]
parameters: {gain: 3}
start: [0.6, 0.6]
until: 30
