format: 1

# Section 5.1 ranks the rows of Table 3 itself, at every rate, from the largest down.
table_order:
  q_ms_n: [G3, G1, G2]
  q_ms_r: [G3, G1, G2]
  q_md: [G3, G1, G2]
  recycling_rate: [G3, G1, G2] # G1 may equal G2
  e: [G3, G1, G2]
  emissions: [G2, G1, G3]
