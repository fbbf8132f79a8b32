format: 1
models:
  network: published/network.yml
  # One subsidy alone, at the rate that a claim gives.
  consumer: {file: published/network.yml, with: {beta_d: rate}}
  remanufacturing: {file: published/network.yml, with: {beta_m: rate}}
  carbon: {file: published/network.yml, with: {theta: rate}}
  # One subsidy moved by a step of section 5.2, from the claim's scenario.
  more_consumer: {file: published/network.yml, with: {beta_d: beta_d + 3}}
  more_remanufacturing: {file: published/network.yml, with: {beta_m: beta_m + 3}}
  more_carbon: {file: published/network.yml, with: {theta: theta + 3}}
  less_carbon: {file: published/network.yml, with: {theta: theta - 3}}
define:
  # Section 4.2.1, for a manufacturer with two links of each kind that makes just what it ships.
  own_emissions: (e_m - e)*2*(q_ms_n + r*sigma_h*q_md)
names:
  beta_d: βd
  beta_m: βm
  theta: θ
  consumer: with βd
  remanufacturing: with βm
  carbon: with θ
  network: '[now]'
  more_consumer: '[βd + 3]'
  more_remanufacturing: '[βm + 3]'
  more_carbon: '[θ + 3]'
  less_carbon: '[θ - 3]'
  q_ms_n: new units
  q_ms_r: remanufactured units
  q_md: returns
  recycling_rate: recycling rate
  e: abatement
  manufacturer_profit: manufacturer's profit
  retailer_profit: retailer's profit
  total_profit: total profit
  p_ms_n: new wholesale price
  p_ms_r: remanufactured wholesale price
  p_sd_n: new retail price
  p_sd_r: remanufactured retail price
  p_d_n: new market price
  p_d_r: remanufactured market price
  p_md: recycling price
claims:
  - id: subsidy-first-of-its-kind
    where: Table 1
    says: Of the studies compared, only this one treats all three subsidies.
    printed: only this paper has all three
    computed: it has 3 of the subsidies; no other row of the table has more than 2
    verdict: reproduced
    rests_on:
      table-1.csv: sha256:78db4ea76583
    evidence: computed
    basis: published
    why: We checked the table against itself, and did not open the studies that it lists.
  - id: subsidy-manufacturers
    where: Section 4.2.1, inequality (4)
    says: Inequality (4) states when the manufacturers maximise profit (1).
    printed: 7 rows
    computed: 6 rows are the same; the row of e needs -r*sigma_h*(theta - 1)*sum_d(q_md) added
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:28f90207f31a
    evidence: computed
    basis: published
    why: The subsidy is paid on the emissions avoided in new and remanufactured units alike, so 
      differentiating (1) puts $\theta$ on both terms of the row for $e$. The print has it on the first only. 
      With that factor restored, every row agrees.
  - id: subsidy-retailers
    where: Section 4.2.2, inequality (8)
    says: Inequality (8) states when the retailers maximise profit (5).
    printed: 6 rows
    computed: 6 rows are the same
    verdict: reproduced
    rests_on:
      equations.yml: sha256:28f90207f31a
    evidence: computed
    basis: published
    why: SymPy's rows are the printed ones, term for term.
  - id: subsidy-markets
    where: Section 4.2.3, (9) to (15)
    says: Inequality (15) restates the consumers' conditions (9) to (14).
    printed: (15) restates 5 conditions
    computed: 'reversed in (15): p_d_n, p_d_r'
    verdict: inconsistent
    rests_on:
      equations.yml: sha256:28f90207f31a
    evidence: computed
    basis: published
    why: At a price of zero, (10) and (12) let demand exceed supply, and (15) lets supply exceed demand. We 
      follow (15), which is the usual form. Prices are positive in every scenario, so no result depends on it.
  - id: subsidy-theorem-1
    where: Theorem 1
    says: Adding the three tiers' inequalities gives (16).
    printed: (4) + (8) + (15) = (16)
    computed: the sum gives 14 of its 14 rows
    verdict: reproduced
    rests_on:
      equations.yml: sha256:28f90207f31a
    evidence: computed
    basis: published
    why: The wholesale, retail and recycling prices cancel, as the proof says. So (16) also inherits the 
      missing factor of (4).
  - id: subsidy-price-formulas
    where: Sections 4.2.1 to 4.2.3
    says: The prices on the links can be read off the tiers' inequalities.
    printed: 11 formulas
    computed: 8 follow; the others are for p_sd_r, p_md
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:28f90207f31a
    evidence: computed
    basis: published
    why: One formula for the remanufactured retail price drops the wholesale price, which the next sentence 
      has. Two for the recycling price carry $\lambda_5$ with the wrong sign, which is harmless while returns 
      are below sales. The text also gives both prices correctly.
  - id: subsidy-dimensions
    where: Inequalities (4), (8) and (15)
    says: With M manufacturers, S retailers and D markets, the tiers have these numbers of variables.
    printed: M*(D + 2*S + 4); 2*S*(D + M + 2); 2*D*(M + S + 1)
    computed: M*(D + 2*S + 4); 2*S*(D + M + 1); D*(M + 2*S + 3)
    verdict: not-reproduced
    rests_on:
      equations.yml: sha256:28f90207f31a
    evidence: computed
    basis: published
    why: Counting the variables that each inequality lists confirms the first number and not the other two. No
      result depends on them.
  - id: subsidy-existence
    where: Section 4.1
    says: The model has an equilibrium.
    printed: an equilibrium exists
    computed: as printed, provably none at θ = 2, 3, 4, 5, 6, 7, 8, 9; reading derived has one in all 28 
      scenarios
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    evidence: computed
    basis: published
    why: As printed, nothing bounds $e$, and from $\theta = 2$ up the rows of (16) contradict each other. At 
      $\theta = 1$ we found no solution, but have no proof. With $e \le e_m$, every scenario has one.
  - id: subsidy-carbon-prices
    where: Sections 4.2.1, 4.2.2 and 4.2.4
    says: The carbon subsidy lowers the wholesale and retail prices of both products.
    model: network
    trend: {of: [p_ms_n, p_ms_r, p_sd_n, p_sd_r], falls_with: theta, over: {theta: {from: 0, to: 9, step: 1}}}
    with: {reading: printed}
    repair: &bounded
      with: {reading: derived}
      change: abatement is at most the emissions of a unit, and the row for e is as profit (1) gives it
    printed: new wholesale price falls with θ (one of 4 statements)
    computed: as printed, no solution was found; after the change, true at all 9 steps; 51.36 → 45.71 as θ goes from 0 to 9 (4 of 4 hold)
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: 'It is paid on each clean unit, so it acts as a cut in marginal cost, and part of that is passed on. The
      change: $e \le e_m$, and the row for $e$ as (1) gives it.'
  - id: subsidy-remanufacturing-prices
    where: Sections 4.2.1 and 4.2.2
    says: The remanufacturing subsidy makes remanufactured units cheaper, and raises the price paid for used 
      ones.
    model: network
    all:
      - trend: {of: p_md, rises_with: beta_m, over: {beta_m: {from: 0, to: 9, step: 1}}}
      - trend: {of: [p_ms_r, p_sd_r], falls_with: beta_m, over: {beta_m: {from: 0, to: 9, step: 1}}}
    printed: recycling price rises with βm (one of 3 statements)
    computed: true at all 9 steps; 23.14 → 25.06 as βm goes from 0 to 9 (3 of 3 hold)
    verdict: reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: Manufacturers want more used units, bid for them, and must cut the price to sell what they remake.
  - id: subsidy-new-prices
    where: Section 4.2.2
    says: The remanufacturing subsidy lowers the wholesale and retail prices of new units too.
    model: network
    trend: {of: [p_ms_n, p_sd_n], falls_with: beta_m, over: {beta_m: {from: 0, to: 9, step: 1}}}
    printed: new retail price falls with βm (one of 2 statements)
    computed: false at 9 of 9 steps; 72.125 → 72.241 as βm goes from 0 to 9 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: The wholesale price falls. But the links carry more in total, which raises their marginal cost, and 
      the retail price ends a little higher.
  - id: subsidy-carbon-recycling-price
    where: Section 4.2.1
    says: The carbon subsidy raises the price paid for used units.
    model: network
    trend: {of: p_md, rises_with: theta, over: {theta: {from: 0, to: 9, step: 1}}}
    with: {reading: printed}
    repair: *bounded
    printed: recycling price rises with θ
    computed: as printed, no solution was found; after the change, false at 9 of 9 steps; 23.14 → 23.05 as θ goes from 0 to 9
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: The text reads this off a formula with $\lambda_2$ held still. In equilibrium $\lambda_2$ falls, 
      fewer units come back, and their price slips.
  - id: subsidy-consumer-prices
    where: Sections 4.2.3 and 4.2.4
    says: The consumer subsidy lowers the price paid for used units, and what consumers pay for both products.
    model: network
    trend: {of: [p_md, p_d_n, p_d_r], falls_with: beta_d, over: {beta_d: {from: 0, to: 9, step: 1}}}
    printed: recycling price falls with βd (one of 3 statements)
    computed: true at all 9 steps; 23.14 → 16.16 as βd goes from 0 to 9 (3 of 3 hold)
    verdict: reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: Consumers who are paid by the government accept less from the manufacturer, whose lower costs reach 
      the markets.
  - id: subsidy-consumer-recycling-price
    where: Section 4.2.4
    says: The consumer subsidy raises the price paid for used units.
    model: network
    trend: {of: p_md, rises_with: beta_d, over: {beta_d: {from: 0, to: 9, step: 1}}}
    contradicts: subsidy-consumer-prices
    printed: recycling price rises with βd
    computed: false at 9 of 9 steps; 23.14 → 16.16 as βd goes from 0 to 9
    verdict: inconsistent
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: Section 4.2.3 says the opposite, and the model agrees with 4.2.3. What does rise is the consumer's 
      total receipt, price plus subsidy, which may be what is meant.
  - id: subsidy-method
    where: Section 5
    says: The modified projection method solves the model with the stated step and tolerance.
    printed: step 0.01, tolerance 1e-06
    computed: at θ = 9 it converges, within 0.0001 of Newton's answer
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    evidence: computed
    basis: assumed
    why: It does once $e \le e_m$; without that bound this scenario has no solution to find. The start (all 
      ones) and what the tolerance measures (the residual) are assumed.
  - id: subsidy-uniqueness
    where: Sections 4.1 and 6.2
    says: The equilibrium is unique.
    printed: the equilibrium is unique
    computed: 'not unique: q_ms_n, q_ms_r; a link can carry 10.94 or 13.94 new units'
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    evidence: computed
    basis: published
    why: A wholesale link's cost depends only on the sum of its two flows, so new and remanufactured units can
      trade places between links. Totals, prices and profits stay the same. Table 3 prints these very flows, 
      so we report the split that is equal across equal firms.
  - id: subsidy-nash
    where: Sections 4.1 and 6.2
    says: "The solution is a Nash equilibrium: each firm's plan is its best at the going prices."
    printed: no member gains by deviating
    computed: no gain from deviating found at 3 of the rates θ = 3, 6, 9
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    evidence: computed
    basis: published
    why: This needs a check, because the subsidy multiplies two decisions and a manufacturer's problem is not 
      concave at the published $\alpha$. With $e \le e_m$, a search over each manufacturer's plans finds 
      nothing better. A retailer's problem is concave.
  - id: subsidy-table-3
    where: Table 3
    says: The table lists the equilibria when each subsidy is paid alone, at rates 1 to 9.
    table: {model: network, file: published/table-3.csv}
    printed: "162 cells of new units, remanufactured units, returns, recycling rate, abatement, emissions"
    computed: "0 of 162 agree; new units in row 2 is 10.16799, not 7.8654; and 161 more"
    verdict: not-reproduced
    rests_on:
      table-3.csv: sha256:4343b0b7ebe0
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: Two different methods agree on other values. The printed ones break a constraint that is common to 
      every reading of (16), so no reading can give them.
  - id: subsidy-table-3-feasible
    where: Table 3 and constraint (3)
    says: The table's flows meet the model's constraints.
    holds: {model: network, rows: published/table-3.csv, that: q_ms_r <= sigma_h*q_md}
    printed: remanufactured units <= sigma_h*returns
    computed: false at 27 of 27 points; 6.561 against 4.792 at βd = 1, remanufactured units = 6.5606, returns = 5.0447
    verdict: inconsistent
    rests_on:
      table-3.csv: sha256:4343b0b7ebe0
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: In every scenario a manufacturer ships more remanufactured units than $\sigma_h$ times the used units
      that it takes back. The gap is thousands of times what rounding allows.
  - id: subsidy-table-3-order
    where: Section 5.1 and Table 3
    says: In the table, the carbon subsidy does most for every outcome, and the consumer subsidy comes second.
    printed: 6 orderings
    computed: the table keeps 5, and reverses q_ms_r at 9 rates
    verdict: inconsistent
    rests_on:
      table-3.csv: sha256:4343b0b7ebe0
      experiments.yml: sha256:46e627592f1c
      statements.yml: sha256:3d87d6dc1f56
    evidence: computed
    basis: published
    why: The rows of $q_{ms}^r$ have the remanufacturing subsidy second. They are the only ones listed in the 
      order G1, G2, and swapping those two labels fits every other pattern in the table, so this looks like a 
      slip in labelling.
  - id: subsidy-table-3-rate
    where: Table 3, rows of h
    says: The recycling rates belong to the printed flows.
    printed: 27 values of h
    computed: returns over sales gives 21 as labelled, 27 with the labels swapped
    verdict: reproduced-with-changes
    rests_on:
      table-3.csv: sha256:4343b0b7ebe0
      experiments.yml: sha256:46e627592f1c
    evidence: computed
    basis: published
    why: The paper does not define $h$. Returns over sales gives every printed value once G1 and G2 are 
      swapped on the rows of $q_{ms}^r$.
  - id: subsidy-table-3-emissions
    where: Table 3, rows of total emissions
    says: The last rows are the emissions of the whole system.
    model: network
    table:
      file: published/table-3.csv
      columns: {emissions: 2*own_emissions, q_ms_r: null, recycling_rate: null}
    repair:
      table:
        file: published/table-3.csv
        columns: {emissions: own_emissions, q_ms_r: null, recycling_rate: null}
      change: the rows are read as the emissions of one manufacturer
    printed: "27 cells of emissions"
    computed: as printed, 0 of 27 agree; emissions in row 2 is 29.7577, not 14.879; and 26 more; after the change, 27 of 27 agree
    verdict: reproduced-with-changes
    rests_on:
      table-3.csv: sha256:4343b0b7ebe0
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: Section 4.2.1's formula, applied to the printed flows, gives these values for one manufacturer. The 
      system has two.
  - id: subsidy-betas-recycling
    where: Section 5.1
    says: Either recycling subsidy raises remanufactured sales, returns and the recycling rate.
    model: network
    all:
      - trend: {of: [q_ms_r, q_md, recycling_rate], rises_with: beta_d, over: {beta_d: {from: 0, to: 9, step: 1}}}
      - trend: {of: [q_ms_r, q_md, recycling_rate], rises_with: beta_m, over: {beta_m: {from: 0, to: 9, step: 1}}}
    printed: remanufactured units rises with βd (one of 6 statements)
    computed: true at all 9 steps; 9.569 → 10.53 as βd goes from 0 to 9 (6 of 6 hold)
    verdict: reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: Both pay for a returned unit, so more come back and are remade.
  - id: subsidy-betas-new
    where: Sections 4.2.3 and 5.1
    says: Either recycling subsidy also raises the sales of new units.
    model: network
    all:
      - trend: {of: q_ms_n, rises_with: beta_d, over: {beta_d: {from: 0, to: 9, step: 1}}}
      - trend: {of: q_ms_n, rises_with: beta_m, over: {beta_m: {from: 0, to: 9, step: 1}}}
    printed: new units rises with βd (one of 2 statements)
    computed: false at 9 of 9 steps; 10.19 → 9.956 as βd goes from 0 to 9 (0 of 2 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: Cheaper remanufactured units draw buyers away from new ones, and crowd the links that the two share.
  - id: subsidy-betas-abatement
    where: Section 5.1
    says: Either recycling subsidy makes manufacturers abate more.
    model: network
    all:
      - trend: {of: e, rises_with: beta_d, over: {beta_d: {from: 0, to: 9, step: 1}}}
      - trend: {of: e, rises_with: beta_m, over: {beta_m: {from: 0, to: 9, step: 1}}}
    printed: abatement rises with βd (one of 2 statements)
    computed: false at 9 of 9 steps; 0 → 0 as βd goes from 0 to 9 (0 of 2 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: Without the carbon subsidy, abatement appears in profit (1) only as a cost, so none is chosen. The 
      printed row for $e$ does make it rise with returns, but only through the term that lacks $\theta$, and 
      at a level where emissions are negative.
  - id: subsidy-betas-emissions
    where: Section 5.1
    says: Either recycling subsidy lowers total emissions.
    model: network
    all:
      - trend: {of: emissions, falls_with: beta_d, over: {beta_d: {from: 0, to: 9, step: 1}}}
      - trend: {of: emissions, falls_with: beta_m, over: {beta_m: {from: 0, to: 9, step: 1}}}
    printed: emissions falls with βd (one of 2 statements)
    computed: true at all 9 steps; 48.43 → 48.24 as βd goes from 0 to 9 (2 of 2 hold)
    verdict: reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: 'Slightly: remanufactured units displace a few new ones, which emit more. The sign depends on the published
      $r$, and turns if remanufacturing is a little less clean.'
  - id: subsidy-betas-profits
    where: Section 5.1, Figure 3
    says: Either recycling subsidy raises the profits of manufacturers, retailers and the system.
    model: network
    all:
      - trend: {of: [manufacturer_profit, retailer_profit, total_profit], rises_with: beta_d, over: {beta_d: {from: 0, to: 9, step: 1}}}
      - trend: {of: [manufacturer_profit, retailer_profit, total_profit], rises_with: beta_m, over: {beta_m: {from: 0, to: 9, step: 1}}}
    printed: manufacturer's profit rises with βd (one of 6 statements)
    computed: true at all 9 steps; 642.7 → 645.6 as βd goes from 0 to 9 (6 of 6 hold)
    verdict: reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: They do. Most of the gain goes to the retailers.
  - id: subsidy-carbon-abatement
    where: Section 5.1
    says: The carbon subsidy raises abatement and lowers total emissions.
    model: network
    all:
      - trend: {of: e, never_falls_with: theta, over: {theta: {from: 0, to: 9, step: 1}}}
      - trend: {of: emissions, never_rises_with: theta, over: {theta: {from: 0, to: 9, step: 1}}}
      - trend: {of: e, rises_with: theta, over: {theta: [0, 9]}}
      - trend: {of: emissions, falls_with: theta, over: {theta: [0, 9]}}
    with: {reading: printed}
    repair: *bounded
    printed: abatement never falls with θ (one of 4 statements)
    computed: as printed, no solution was found; after the change, true at all 9 steps; 0 → 1 as θ goes from 0 to 9 (4 of 4 hold)
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: With $e \le e_m$ it does. At the published $\alpha$ the whole effect comes before the first printed 
      rate, where Table 3 has a gradual one; the assumed $\alpha$ makes it gradual.
  - id: subsidy-carbon-new
    where: Section 5.1, Figure 3
    says: The carbon subsidy raises the sales of new units, and the retailers' profit.
    model: network
    trend: {of: [q_ms_n, retailer_profit], rises_with: theta, over: {theta: {from: 0, to: 9, step: 1}}}
    with: {reading: printed}
    repair: *bounded
    printed: new units rises with θ (one of 2 statements)
    computed: as printed, no solution was found; after the change, true at all 9 steps; 10.19 → 10.94 as θ goes from 0 to 9 (2 of 2 hold)
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: 'A clean unit earns the subsidy, so more are made and sold. The change: $e \le e_m$, and the row for $e$
      as (1) gives it.'
  - id: subsidy-carbon-recycling
    where: Abstract, sections 5.1 and 7.1
    says: The carbon subsidy raises the recycling rate, returns and remanufactured sales.
    model: network
    trend: {of: [recycling_rate, q_md, q_ms_r], rises_with: theta, over: {theta: {from: 0, to: 9, step: 1}}}
    with: {reading: printed}
    repair: *bounded
    printed: recycling rate rises with θ (one of 3 statements)
    computed: as printed, no solution was found; after the change, false at 9 of 9 steps; 0.5096 → 0.4898 as θ goes from 0 to 9 (0 of 3 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: It pays for emissions avoided, and a remanufactured unit has few to avoid. So it favours new units, 
      which displace remanufactured ones.
  - id: subsidy-manufacturer-peak
    where: Abstract, section 5.1, Figure 3
    says: Manufacturers' profit rises with the carbon subsidy up to $\theta = 6$, and falls after.
    model: network
    all:
      - trend: {of: manufacturer_profit, rises_with: theta, over: {theta: {from: 0, to: 6, step: 1}}}
      - trend: {of: manufacturer_profit, falls_with: theta, over: {theta: {from: 6, to: 9, step: 1}}}
    with: {reading: printed}
    repair: *bounded
    printed: manufacturer's profit falls with θ (one of 2 statements)
    computed: as printed, no solution was found; after the change, false at 3 of 3 steps; 693.6 → 719.8 as θ goes from 6 to 9 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: There is no peak. At the published $\alpha$ profit rises throughout. At the assumed $\alpha$ it falls
      throughout, which supports the paper's warning that this subsidy can hurt the firms that receive it.
  - id: subsidy-system-peak
    where: Section 5.1, Figure 3
    says: Total profit rises with the carbon subsidy up to $\theta = 8$, and not beyond.
    model: network
    all:
      - trend: {of: total_profit, rises_with: theta, over: {theta: {from: 0, to: 8, step: 1}}}
      - trend: {of: total_profit, falls_with: theta, over: {theta: {from: 8, to: 9, step: 1}}}
    with: {reading: printed}
    repair: *bounded
    printed: total profit falls with θ (one of 2 statements)
    computed: as printed, no solution was found; after the change, 2254 → 2278 as θ goes from 8 to 9 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: At the published $\alpha$ it keeps rising, and at the assumed one it falls from the start.
  - id: subsidy-advice
    where: Section 6.3.1
    says: A medium carbon subsidy encourages both abatement and recycling, and costs no firm any profit.
    model: network
    over: {theta: {from: 0, to: 6, step: 1}}
    all:
      - trend: {of: [manufacturer_profit, retailer_profit, total_profit, recycling_rate], rises_with: theta}
      - trend: {of: e, rises_with: theta, over: {theta: [0, 6]}}
      - trend: {of: e, never_falls_with: theta}
    with: {reading: printed}
    repair: *bounded
    printed: recycling rate rises with θ (one of 6 statements)
    computed: as printed, no solution was found; after the change, false at 6 of 6 steps; 0.5096 → 0.4962 as θ goes from 0 to 6 (5 of 6 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: At the published $\alpha$ everything holds but the recycling, which falls. We read medium as up to 6,
      as section 5.2 does.
  - id: subsidy-carbon-cleanest
    where: Sections 5.1, 6.1 and 7.1
    says: At equal rates, the carbon subsidy gives the most abatement, the lowest emissions and the most new 
      sales.
    over: {rate: {from: 1, to: 9, step: 1}}
    all:
      - holds: {of: [e, q_ms_n], that: [carbon > consumer, carbon > remanufacturing]}
      - holds: {of: emissions, that: [carbon < consumer, carbon < remanufacturing]}
    with: {reading: printed}
    repair: *bounded
    printed: "abatement: with θ > with βd (one of 6 statements)"
    computed: as printed, no solution was found; after the change, true at all 9 points; 1 against 0 at rate = 1 (6 of 6 hold)
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: 'It is the only one that pays for abatement. The change: $e \le e_m$, and the row for $e$ as (1) gives
      it.'
  - id: subsidy-carbon-recycles-most
    where: Sections 5.1, 6.1 and 7.1
    says: At equal rates, the carbon subsidy gives the highest recycling rate, returns and remanufactured 
      sales.
    over: {rate: {from: 1, to: 9, step: 1}}
    holds: {of: [recycling_rate, q_md, q_ms_r], that: [carbon > consumer, carbon > remanufacturing]}
    with: {reading: printed}
    repair: *bounded
    printed: "recycling rate: with θ > with βd (one of 6 statements)"
    computed: as printed, no solution was found; after the change, false at 9 of 9 points; 0.5073 against 0.5133 at rate = 1 (0 of 6 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: It gives the lowest of all three, at every rate and with either cost of abatement.
  - id: subsidy-carbon-retailers
    where: Section 5.1, Figure 3
    says: At equal rates, the carbon subsidy is always best for retailers.
    over: {rate: {from: 1, to: 9, step: 1}}
    holds: {of: retailer_profit, that: [carbon > consumer, carbon > remanufacturing]}
    with: {reading: printed}
    repair: *bounded
    printed: "retailer's profit: with θ > with βd (one of 2 statements)"
    computed: as printed, no solution was found; after the change, false at 9 of 9 points; 393.732 against 393.809 at rate = 1 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: It is close. At the published $\alpha$ it beats the remanufacturing subsidy and just trails the 
      consumer subsidy.
  - id: subsidy-consumer-ahead
    where: Section 5.1, Figure 3
    says: At equal rates, the consumer subsidy does more than the remanufacturing subsidy for recycling, 
      emissions and retailers.
    over: {rate: {from: 1, to: 9, step: 1}}
    all:
      - holds: {of: [q_md, q_ms_r, retailer_profit], that: consumer > remanufacturing}
      - holds: {of: emissions, that: consumer < remanufacturing}
      - holds: {of: recycling_rate, that: consumer >= remanufacturing}
    printed: "returns: with βd > with βm (one of 5 statements)"
    computed: true at all 9 points; 10.186 against 10.18 at rate = 1 (5 of 5 hold)
    verdict: reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: 'It does, but only because it pays more: $\beta_d$ is paid on every used unit, and $\beta_m$ on the share
      $\sigma_h$ that is remade. At equal outlay the two are identical.'
  - id: subsidy-consumer-ahead-new
    where: Section 5.1
    says: The consumer subsidy also gives more new sales and more abatement than the remanufacturing subsidy.
    over: {rate: {from: 1, to: 9, step: 1}}
    holds: {of: [q_ms_n, e], that: consumer > remanufacturing}
    printed: "new units: with βd > with βm (one of 2 statements)"
    computed: false at 9 of 9 points; 10.168 against 10.1693 at rate = 1 (0 of 2 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: It displaces slightly more new units, and neither subsidy brings any abatement.
  - id: subsidy-best-policy
    where: Sections 5.1 and 6.1
    says: For manufacturers' and total profit, the carbon subsidy is best at low rates and the consumer 
      subsidy at high ones.
    all:
      - holds:
          of: [manufacturer_profit, total_profit]
          that: [carbon > consumer, carbon > remanufacturing]
          over: {rate: [1]}
      - holds:
          of: [manufacturer_profit, total_profit]
          that: [consumer > carbon, consumer > remanufacturing]
          over: {rate: [9]}
    with: {reading: printed}
    repair: *bounded
    printed: "manufacturer's profit: with βd > with θ (one of 8 statements)"
    computed: as printed, no solution was found; after the change, 645.6 against 719.8 at rate = 9 (6 of 8 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: The lines do not cross. The carbon subsidy is best at both ends with the published $\alpha$, and the 
      consumer subsidy with the assumed one. The paper gives no threshold, so we test its lowest and highest 
      rates.
  - id: subsidy-together-flows
    where: Section 5.2, Figure 4a-f
    says: With all three in place, raising any subsidy raises every flow and the recycling rate.
    model: network
    over: &together {theta: [3, 6, 9], beta_m: {from: 1, to: 10, step: 1}, beta_d: {from: 1, to: 10, step: 1}}
    trend: {of: [q_ms_n, q_ms_r, q_md, recycling_rate], rises_with: [beta_d, beta_m, theta]}
    with: {reading: printed}
    repair: *bounded
    printed: new units rises with βd (one of 12 statements)
    computed: as printed, no solution was found; after the change, false at 270 of 270 steps; 10.39 → 10.16 as βd goes from 1 to 10, at θ = 3, βm = 1 (7 of 12 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: "Each subsidy helps one product at the other's expense, as it does alone: the recycling subsidies lower
      new sales, and the carbon subsidy lowers everything else."
  - id: subsidy-together-emissions
    where: Section 5.2, Figure 4a-f
    says: With all three in place, raising any subsidy raises abatement and lowers emissions.
    model: network
    over: *together
    all:
      - trend: {of: e, rises_with: [theta, beta_d, beta_m]}
      - trend: {of: emissions, falls_with: [theta, beta_d, beta_m]}
    with: {reading: printed}
    repair: *bounded
    printed: abatement rises with θ (one of 6 statements)
    computed: as printed, no solution was found; after the change, false at 200 of 200 steps; 1 → 1 as θ goes from 3 to 9, at βm = 1, βd = 1 (0 of 6 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: At the published $\alpha$ nothing is left to cut anywhere on the grid. At the assumed $\alpha$ the 
      carbon subsidy does both, and the recycling subsidies lower abatement a little.
  - id: subsidy-together-profits
    where: Section 5.2, Figure 4g-i
    says: The recycling subsidies always raise both tiers' profits, and the carbon subsidy always raises the 
      retailers'.
    model: network
    over: *together
    all:
      - trend: {of: [manufacturer_profit, retailer_profit], rises_with: [beta_d, beta_m]}
      - trend: {of: retailer_profit, rises_with: theta}
    with: {reading: printed}
    repair: *bounded
    printed: manufacturer's profit rises with βd (one of 5 statements)
    computed: as printed, no solution was found; after the change, true at all 270 steps; 668.3 → 671.3 as βd goes from 1 to 10, at θ = 3, βm = 1 (5 of 5 hold)
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: 'True at every step of the grid, with either cost of abatement. The change: $e \le e_m$, and the row for
      $e$ as (1) gives it.'
  - id: subsidy-together-peak
    where: Section 5.2, Figure 4g-i
    says: Manufacturers' profit rises as $\theta$ goes from 3 to 6, and falls from 6 to 9.
    model: network
    over: *together
    all:
      - trend: {of: manufacturer_profit, rises_with: theta, over: {theta: [3, 6]}}
      - trend: {of: manufacturer_profit, falls_with: theta, over: {theta: [6, 9]}}
    with: {reading: printed}
    repair: *bounded
    printed: manufacturer's profit falls with θ (one of 2 statements)
    computed: as printed, no solution was found; after the change, false at 100 of 100 steps; 694 → 720.2 as θ goes from 6 to 9, at βm = 1, βd = 1 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: It rises over both steps at the published $\alpha$, and falls over both at the assumed one.
  - id: subsidy-together-system
    where: Section 5.2, Figure 4g-i
    says: While both recycling subsidies are below 7, total profit rises with the carbon subsidy.
    model: network
    over: {theta: [3, 6, 9], beta_m: {from: 1, to: 6, step: 1}, beta_d: {from: 1, to: 6, step: 1}}
    trend: {of: total_profit, rises_with: theta}
    with: {reading: printed}
    repair: *bounded
    printed: total profit rises with θ
    computed: as printed, no solution was found; after the change, true at all 72 steps; 2149 → 2291 as θ goes from 3 to 9, at βm = 1, βd = 1
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: With $e \le e_m$ it does at the published $\alpha$, though nothing changes at 7. At the assumed 
      $\alpha$ it falls.
  - id: subsidy-together-slows
    where: Section 5.2, Figure 4g-i
    says: Total profit gains less from the carbon subsidy above $\theta = 6$ than below.
    over: {theta: [6], beta_m: {from: 1, to: 10, step: 1}, beta_d: {from: 1, to: 10, step: 1}}
    holds: {of: total_profit, that: more_carbon - network < network - less_carbon}
    with: {reading: printed}
    repair: *bounded
    printed: "total profit: [θ + 3] - [now] < [now] - [θ - 3]"
    computed: as printed, no solution was found; after the change, false at 100 of 100 points; 71.53 against 70.62 at θ = 6, βm = 1, βd = 1
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: The second step brings slightly more than the first, because the subsidy is paid on more units.
  - id: subsidy-together-dominates
    where: Abstract, sections 5.2, 6.1 and 7.1
    says: An equal rise moves every flow, the recycling rate and emissions most if it is in the carbon 
      subsidy, then the consumer subsidy.
    over: *together
    all:
      - holds:
          of: [q_md, q_ms_n, q_ms_r, recycling_rate, e, emissions]
          that: abs(more_carbon - network) > abs(more_consumer - network)
          over: {theta: [3, 6], beta_d: {from: 1, to: 7, step: 1}}
      - holds:
          of: [q_md, q_ms_n, q_ms_r, recycling_rate, e, emissions]
          that: abs(more_consumer - network) > abs(more_remanufacturing - network)
          over: {beta_m: {from: 1, to: 7, step: 1}, beta_d: {from: 1, to: 7, step: 1}}
    with: {reading: printed}
    repair: *bounded
    printed: "returns: abs([θ + 3] - [now]) > abs([βd + 3] - [now]) (one of 12 statements)"
    computed: as printed, no solution was found; after the change, false at 140 of 140 points; 0.01507 against 0.3375 at θ = 3, βm = 1, βd = 1 (5 of 12 hold)
    verdict: not-reproduced
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: We compare the sizes of the changes for a rise of 3 from the same scenario. The carbon subsidy moves 
      recycling least. It does dominate new sales at the published $\alpha$, and abatement and emissions at 
      the assumed one.
  - id: subsidy-together-consumer
    where: Section 5.2, Figure 4g-i
    says: At any carbon subsidy, the consumer subsidy does more for total profit than the remanufacturing 
      subsidy.
    over: {theta: [3, 6, 9], beta_m: {from: 1, to: 7, step: 1}, beta_d: {from: 1, to: 7, step: 1}}
    holds: {of: total_profit, that: abs(more_consumer - network) > abs(more_remanufacturing - network)}
    with: {reading: printed}
    repair: *bounded
    printed: "total profit: abs([βd + 3] - [now]) > abs([βm + 3] - [now])"
    computed: as printed, no solution was found; after the change, true at all 147 points; 21.27 against 20.2 at θ = 3, βm = 1, βd = 1
    verdict: reproduced-with-changes
    rests_on:
      network.yml: sha256:abe56f6bc83e
    evidence: computed
    basis: published
    why: With $e \le e_m$ it does, and again only because an equal rate is a larger payment.
