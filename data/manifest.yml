# Each table and figure of each paper: the notebook that rebuilds it, with its parameters or the sweep that it
# draws, and its file below the site's outputs/. A figure is also saved as PNG, with its data as CSV.
format: 1
papers:
  agri_waste:
    title: Agricultural waste
    items:
      - {label: Table 1, notebook: agri_waste/model, output: agri_waste/table-1.csv}
      - {label: Table 2, notebook: agri_waste/model, output: agri_waste/table-2.csv}
      - {label: Table 3, notebook: agri_waste/model, output: agri_waste/table-3.csv}
      - {label: Figure 1, notebook: agri_waste/model, output: agri_waste/figure-1.svg}
      - {label: Figure 2, notebook: agri_waste/model, output: agri_waste/figure-2.svg}
      - {label: Figure 3, notebook: agri_waste/stability, output: agri_waste/figure-3.svg}
      - {label: Figure 4, notebook: agri_waste/stability, output: agri_waste/figure-4.svg}
      - {label: Figure 5, notebook: agri_waste/stability, output: agri_waste/figure-5.svg}
      - {label: Figure 6, notebook: agri_waste/stability, output: agri_waste/figure-6.svg}
      - {label: Figure 7, notebook: agri_waste/stability, output: agri_waste/figure-7.svg}
      - {label: Figure 8, notebook: agri_waste/simulation, parameters: {simulation: 1}, output: agri_waste/figure-8.svg}
      - {label: Figure 9, notebook: agri_waste/simulation, output: agri_waste/figure-9.svg}
      - {label: Figure 10, notebook: agri_waste/simulation, parameters: {simulation: 3}, output: agri_waste/figure-10.svg}
      - {label: Figure 11, notebook: agri_waste/simulation, parameters: {simulation: 4}, output: agri_waste/figure-11.svg}
      - {label: Figure 12, notebook: agri_waste/simulation, parameters: {simulation: 5}, output: agri_waste/figure-12.svg}
  pesticide:
    title: Pesticide waste
    items:
      - {label: Table 1, notebook: pesticide/records, output: pesticide/table-1.csv}
      - {label: Table 2, notebook: pesticide/records, output: pesticide/table-2.csv}
      - {label: Figure 1, notebook: pesticide/records, output: pesticide/figure-1.svg}
      - {label: Figure 2, notebook: pesticide/weights, output: pesticide/figure-2.svg}
      - {label: Figure 3, notebook: pesticide/weights, output: pesticide/figure-3.svg}
      - {label: Figure 4, notebook: pesticide/weights, output: pesticide/figure-4.svg}
      - {label: Figure 5, notebook: pesticide/weights, output: pesticide/figure-5.svg}
      - {label: Figure 6, notebook: pesticide/simple, output: pesticide/figure-6.svg}
      - {label: Figure 7, notebook: pesticide/records, output: pesticide/figure-7.svg}
      - {label: Figure 8, notebook: pesticide/network, output: pesticide/figure-8.svg}
      - {label: Figure 9, notebook: pesticide/network, output: pesticide/figure-9.svg}
  subsidy:
    title: Three subsidies
    items:
      - {label: Table 1, notebook: subsidy/model, output: subsidy/table-1.csv}
      - {label: Table 2, notebook: subsidy/model, output: subsidy/table-2.csv}
      - {label: Table 3, notebook: subsidy/table3, sweep: subsidy/alone, output: subsidy/table-3.csv}
      - {label: Figure 1, notebook: subsidy/model, output: subsidy/figure-1.svg}
      - {label: Figure 2, notebook: subsidy/model, output: subsidy/figure-2.svg}
      - {label: Figure 3, notebook: subsidy/alone, sweep: subsidy/alone, output: subsidy/figure-3.svg}
      - {label: Figure 4a, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4a.svg}
      - {label: Figure 4b, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4b.svg}
      - {label: Figure 4c, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4c.svg}
      - {label: Figure 4d, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4d.svg}
      - {label: Figure 4e, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4e.svg}
      - {label: Figure 4f, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4f.svg}
      - {label: Figure 4g, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4g.svg}
      - {label: Figure 4h, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4h.svg}
      - {label: Figure 4i, notebook: subsidy/together, sweep: subsidy/together, output: subsidy/figure-4i.svg}
