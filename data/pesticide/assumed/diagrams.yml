# Figures 1, 2, 3, 7 and 8. We did not have the images, so the arrows are our reading of the text and the
# layout is ours. `at` is in inches from the lower left corner.
format: 1
figures:
  1:
    size: [5.2, 3.5]
    bands: {Recovery: [2.1, 3.5], Disposal: [0, 1.95]}
    boxes:
      farm: {label: Farmers, at: [0.55, 2.75]}
      point: {label: "Village\ncollection points", at: [2.45, 2.75], colour: blue}
      centre: {label: "Recycling\ncentres", at: [4.5, 2.75], colour: blue}
      plant: {label: "Processing\ncentres", at: [4.5, 0.95], colour: orange}
      market: {label: "Redistribution\ncentre", at: [1.65, 1.4], colour: green}
      tip: {label: Landfill, at: [1.65, 0.45], colour: red}
    arrows:
      - {from: farm, to: point}
      - {from: point, to: centre}
      - {from: centre, to: plant, label: sorted}
      - {from: plant, to: market, label: fit for reuse}
      - {from: plant, to: tip, label: too harmful}
  2:
    size: [5.6, 4.2]
    bands: {Control layer: [2.6, 4.2], Network layer: [0, 2.45]}
    boxes:
      goal: {label: Goal, at: [3.1, 3.85]}
      one: {label: Criterion 1, at: [2.1, 3.05], colour: orange}
      two: {label: Criterion 2, at: [4.1, 3.05], colour: orange}
      a: {label: Cluster 1, at: [2.1, 1.75], colour: blue}
      b: {label: Cluster 2, at: [4.1, 1.75], colour: blue}
      c: {label: Cluster 3, at: [2.1, 0.45], colour: blue}
      d: {label: Cluster 4, at: [4.1, 0.45], colour: blue}
    arrows:
      - {from: goal, to: one}
      - {from: goal, to: two}
      - {from: one, to: a}
      - {from: two, to: b}
      - {from: a, to: c}
      - {from: c, to: d}
      - {from: d, to: b}
      - {from: d, to: a}
      - {from: a, to: b, bend: 0.25}
      - {from: b, to: a, bend: 0.25}
  3:
    size: [5.2, 2.65]
    boxes:
      draw: {label: "1. Draw the\nnetwork", at: [0.65, 1.8], colour: blue}
      judge: {label: "2. Compare\nin pairs", at: [2.55, 1.8], colour: blue}
      test: {label: "3. Is CR\nbelow 0.1?", at: [4.5, 1.8], colour: orange}
      fill: {label: "4. Fill the\nsupermatrix", at: [4.5, 0.4], colour: blue}
      limit: {label: "5. Weight it and\ntake its limit", at: [2.55, 0.4], colour: blue}
      rank: {label: "6. Rank the\nfactors", at: [0.65, 0.4], colour: green}
    arrows:
      - {from: draw, to: judge}
      - {from: judge, to: test}
      - {from: test, to: judge, label: "no: judge again", bend: 0.55}
      - {from: test, to: fill, label: "yes"}
      - {from: fill, to: limit}
      - {from: limit, to: rank}
  7:
    size: [5.2, 3.3]
    boxes:
      maker: {label: Maker, at: [0.38, 2.9], colour: blue}
      dealer: {label: Dealer, at: [1.7, 2.9], colour: blue}
      farmer: {label: Farmer, at: [3.1, 2.9], colour: blue}
      point: {label: "Collection\npoint", at: [4.52, 2.9], colour: blue}
      stock: {label: "1. Stock\nrecord", at: [1.7, 1.5], colour: orange}
      sales: {label: "2. Purchase\nrecord", at: [3.1, 1.5], colour: orange}
      returns: {label: "3. Return\nrecord", at: [4.52, 1.5], colour: orange}
      office: {label: The agricultural office compares them, at: [3.1, 0.3], colour: green}
    arrows:
      - {from: maker, to: dealer}
      - {from: dealer, to: farmer}
      - {from: farmer, to: point}
      - {from: dealer, to: stock, label: batch received}
      - {from: farmer, to: sales, label: identity card}
      - {from: point, to: returns, label: empties counted}
      - {from: stock, to: office}
      - {from: sales, to: office}
      - {from: returns, to: office}
  8:
    size: [5.3, 4.1]
    boxes:
      start: {label: "Let each site be\npartly open", at: [2.5, 3.7]}
      relax: {label: "Take a case and solve\nits linear programme", at: [2.5, 2.7], colour: blue}
      beat: {label: "Could it beat the\nbest plan so far?", at: [2.5, 1.65], colour: orange}
      whole: {label: "Is every site fully\nopen or fully shut?", at: [2.5, 0.45], colour: orange}
      split: {label: "Split it in two:\none site open,\nor that site shut", at: [0.68, 1.65], colour: blue}
      keep: {label: "Keep it as\nthe best plan", at: [4.68, 0.45], colour: blue}
      left: {label: "Any cases\nleft?", at: [4.68, 1.65], colour: orange}
      done: {label: "The best plan\nis optimal", at: [4.68, 3.7], colour: green}
    arrows:
      - {from: start, to: relax}
      - {from: relax, to: beat}
      - {from: beat, to: whole, label: "yes"}
      - {from: beat, to: left, label: "no"}
      - {from: whole, to: split, label: "no", bend: -0.3}
      - {from: whole, to: keep, label: "yes"}
      - {from: split, to: relax, bend: -0.3}
      - {from: keep, to: left}
      - {from: left, to: relax, label: "yes", bend: 0.15}
      - {from: left, to: done, label: "no"}
