# The paper's phase diagrams come with conditions and no numbers. Each is drawn here for a simulation that
# meets its condition, changed only where none does so alone.
format: 1
figures:
  3: {simulation: 1}                                       # the general picture, with all five equilibria
  4: {simulation: 1, changes: {gamma: 0.02, theta: 0.05}}  # Proposition 1 and no other
  5: {simulation: 2, changes: {gamma: 0.02}}               # simulation 2 itself misses Proposition 2
  6: {simulation: 3}
  7: {simulation: 4}
