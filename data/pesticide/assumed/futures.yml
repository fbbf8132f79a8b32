# Three years that the district might meet. The paper has one set of amounts, Table 1, and no forecast.
# These are our illustration: round numbers, fixed before any plan was solved.
format: 1

# Every area's waste is Table 1's times 1 + swing x step. It could fall as farmers spray less or buy larger
# packs, and rise as the register brings in packages that were thrown away.
swing: 0.3
years:
  less waste: {step: -1, probability: 0.25}
  Table 1: {step: 0, probability: 0.5}
  more waste: {step: 1, probability: 0.25}
