# Figure 1, who trades with whom, and Figure 2, how the model is put together. We did not have the images,
# so the arrows are our reading of the text and the layout is ours. `at` is in inches from the lower left corner.
format: 1
figures:
  1:
    size: [5.4, 4.4]
    key: {goods: new and remanufactured units, returns: used units, money: subsidy}
    boxes:
      maker1: {label: Manufacturer 1, at: [1.28, 3.2], colour: blue}
      maker2: {label: Manufacturer 2, at: [4.12, 3.2], colour: blue}
      retailer1: {label: Retailer 1, at: [1.28, 2.2], colour: blue}
      retailer2: {label: Retailer 2, at: [4.12, 2.2], colour: blue}
      market1: {label: Market 1, at: [1.28, 1.2], colour: blue}
      market2: {label: Market 2, at: [4.12, 1.2], colour: blue}
      to_makers: {label: "Government pays $\\theta$ for CO₂e avoided\nand $\\beta_m$ for a remanufactured unit", at: [2.7, 4.05], colour: orange}
      to_consumers: {label: "Government pays $\\beta_d$\nfor a unit handed back", at: [2.7, 0.35], colour: orange}
    arrows:
      - {from: maker1, to: retailer1, line: goods}
      - {from: maker1, to: retailer2, line: goods}
      - {from: maker2, to: retailer1, line: goods}
      - {from: maker2, to: retailer2, line: goods}
      - {from: retailer1, to: market1, line: goods}
      - {from: retailer1, to: market2, line: goods}
      - {from: retailer2, to: market1, line: goods}
      - {from: retailer2, to: market2, line: goods}
      - {from: market1, to: maker1, bend: -0.7, line: returns}
      - {from: market1, to: maker2, line: returns}
      - {from: market2, to: maker1, line: returns}
      - {from: market2, to: maker2, bend: 0.7, line: returns}
      - {from: to_makers, to: maker1, line: money}
      - {from: to_makers, to: maker2, line: money}
      - {from: to_consumers, to: market1, line: money}
      - {from: to_consumers, to: market2, line: money}
  2:
    size: [5.8, 4.8]
    boxes:
      makers: {label: "Manufacturers\nmaximise profit\n(1) to (3)", at: [0.99, 3.6], colour: blue}
      four: {label: "Inequality (4)", at: [0.99, 2.71]}
      whole: {label: "Add them: the prices on the links\ncancel, leaving inequality (16)", at: [2.9, 1.82]}
      to_makers: {label: "$\\theta$ and $\\beta_m$", at: [0.99, 4.49], colour: orange}
      retailers: {label: "Retailers\nmaximise profit\n(5) to (7)", at: [2.9, 3.6], colour: blue}
      eight: {label: "Inequality (8)", at: [2.9, 2.71]}
      consumers: {label: "Consumers\ncompare prices\n(9) to (14)", at: [4.81, 3.6], colour: blue}
      fifteen: {label: "Inequality (15)", at: [4.81, 2.71]}
      to_consumers: {label: "$\\beta_d$", at: [4.81, 4.49], colour: orange}
      method: {label: Modified projection method, at: [2.9, 1.02]}
      answer: {label: "Flows, prices, profits, emissions", at: [2.9, 0.31]}
    arrows:
      - {from: makers, to: four}
      - {from: four, to: whole}
      - {from: whole, to: method}
      - {from: to_makers, to: makers, line: money}
      - {from: retailers, to: eight}
      - {from: eight, to: whole}
      - {from: consumers, to: fifteen}
      - {from: fifteen, to: whole}
      - {from: to_consumers, to: consumers, line: money}
      - {from: method, to: answer}
