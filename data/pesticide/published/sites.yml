# The sites that section 3.2 names as optimal.
format: 1
chosen:
  recycling: [G, E, D, L, F]
  processing: [C, K, F]
  redistribution: [I]
  landfill: [E]
existing_landfill: E   # a hazardous waste centre stood there before the study
