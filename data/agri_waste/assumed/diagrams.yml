# Figures 1 and 2. Section 3 names the boxes and says what moves between them; we did not have the images,
# so the arrows are our reading of that text and the layout is ours. `at` is in inches from the lower left corner.
format: 1
figures:
  1:
    size: [5.6, 4.4]
    boxes:
      returns: {label: "Returns from the\nforward chain", at: [1.05, 4.11], border: dashed}
      waste: {label: "Collected\nwaste", at: [4.55, 4.11], border: dashed}
      acquire: {label: "1  Acquisition", at: [2.8, 3.37]}
      move: {label: "2  Reverse logistics", at: [2.8, 2.64]}
      sort: {label: "3  Inspection and sorting", at: [2.8, 1.91]}
      repair: {label: "4  Reprocessing", at: [1.05, 1.03]}
      discard: {label: "4  Disposal", at: [4.55, 1.03]}
      sell: {label: "5  Sale", at: [1.05, 0.29]}
    arrows:
      - {from: returns, to: acquire}
      - {from: waste, to: acquire}
      - {from: acquire, to: move}
      - {from: move, to: sort}
      - {from: sort, to: repair, label: repairable}
      - {from: sort, to: discard, label: no value left}
      - {from: repair, to: sell}
  2:
    size: [5.6, 4.4]
    boxes:
      farmers: {label: Farmers, at: [0.7, 4.06], border: dashed}
      producers: {label: "Agricultural\nproducers", at: [2.1, 4.06], border: dashed}
      markets: {label: "Agricultural\nmarkets", at: [3.5, 4.06], border: dashed}
      consumers: {label: Consumers, at: [4.9, 4.06], border: dashed}
      recycler: {label: "Recycler\ncollects and sorts", at: [2.8, 2.88], colour: blue, border: heavy}
      treatment: {label: "Safe\ntreatment", at: [0.7, 1.61]}
      reprocessor: {label: "Reprocessor\nrecovers the material", at: [2.8, 1.61], colour: blue, border: heavy}
      other: {label: "Fertiliser, fuel, feed\nand chemicals", at: [1.87, 0.34]}
      goods: {label: "Recycled\ngoods", at: [4.9, 0.34]}
    arrows:
      - {from: farmers, to: recycler}
      - {from: producers, to: recycler}
      - {from: markets, to: recycler}
      - {from: consumers, to: recycler}
      - {from: recycler, to: treatment, label: unusable}
      - {from: recycler, to: reprocessor, label: sorted waste}
      - {from: reprocessor, to: other, label: converted}
      - {from: reprocessor, to: goods, label: recycled}
      - {from: goods, to: consumers, label: sold again}
