format: 1
model: agents
sets: {i: [north, south]}
parameters: {"a[i]": [100, 60], c: 10}
define:
  demand[i]: a[i] - p[i]
agents:
  maker: {stage: 1, chooses: {w: {}}, maximises: "(w - c)*sum(i, demand[i])"}
  shop[i]: {stage: 2, chooses: {"p[i]": {}}, maximises: "(p[i] - w)*demand[i]"}
