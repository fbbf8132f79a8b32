# Figures 1 and 2. Section 3 names the boxes and says what moves between them; we did not have the images,
# so the arrows are our reading of that text and the layout is ours. `at` is [column, row from the top].
format: 1
figures:
  1:
    boxes:
      returns: {label: "Returns from the\nforward chain", at: [0.5, 0], role: outside}
      waste: {label: "Collected\nwaste", at: [1.5, 0], role: outside}
      acquire: {label: "1  Acquisition", at: [1, 1]}
      move: {label: "2  Reverse logistics", at: [1, 2]}
      sort: {label: "3  Inspection and sorting", at: [1, 3]}
      repair: {label: "4  Reprocessing", at: [0.5, 4.2]}
      discard: {label: "4  Disposal", at: [1.5, 4.2]}
      sell: {label: "5  Sale", at: [0.5, 5.2]}
    arrows:
      - [returns, acquire, ""]
      - [waste, acquire, ""]
      - [acquire, move, ""]
      - [move, sort, ""]
      - [sort, repair, repairable]
      - [sort, discard, no value left]
      - [repair, sell, ""]
  2:
    boxes:
      farmers: {label: Farmers, at: [0.2, 0], role: outside}
      producers: {label: "Agricultural\nproducers", at: [0.8, 0], role: outside}
      markets: {label: "Agricultural\nmarkets", at: [1.4, 0], role: outside}
      consumers: {label: Consumers, at: [2, 0], role: outside}
      recycler: {label: "Recycler\ncollects and sorts", at: [1.1, 1.4], role: player}
      treatment: {label: "Safe\ntreatment", at: [0.2, 2.9]}
      reprocessor: {label: "Reprocessor\nrecovers the material", at: [1.1, 2.9], role: player}
      other: {label: "Fertiliser, fuel, feed\nand chemicals", at: [0.7, 4.4]}
      goods: {label: "Recycled\ngoods", at: [2, 4.4]}
    arrows:
      - [farmers, recycler, ""]
      - [producers, recycler, ""]
      - [markets, recycler, ""]
      - [consumers, recycler, ""]
      - [recycler, treatment, unusable]
      - [recycler, reprocessor, sorted waste]
      - [reprocessor, other, converted]
      - [reprocessor, goods, recycled]
      - [goods, consumers, sold again]
