# The assumed district of seed 0, with cheaper and dearer buildings and smaller and larger centres.
format: 1
model: ../assumed/district
grid:
  fixed_factor: [0.25, 0.4, 0.63, 1, 1.6, 2.5, 4]
  capacity_factor: [0.75, 1, 1.25, 1.5]
fixed: {target_gap: 1.0e-7}
