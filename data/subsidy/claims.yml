format: 1
claims:
  - id: subsidy-first-of-its-kind
    where: Table 1
    says: Of the studies compared, only this one treats all three subsidies.
    printed: only this paper has all three
    computed: it has 3 of the subsidies; no other row of the table has more than 2
    verdict: reproduced
    rests_on:
      table-1.csv: sha256:78db4ea76583
    why: We checked the table against itself, and did not open the studies that it lists.
  - id: subsidy-manufacturers
    where: Section 4.2.1, inequality (4)
    says: Inequality (4) states when the manufacturers maximise profit (1).
    printed: 7 rows
    computed: 6 rows are the same; the row of e needs -r*sigma_h*(theta - 1)*sum_d(q_md) added
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:28f90207f31a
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
    why: SymPy's rows are the printed ones, term for term.
  - id: subsidy-markets
    where: Section 4.2.3, (9) to (15)
    says: Inequality (15) restates the consumers' conditions (9) to (14).
    printed: (15) restates 5 conditions
    computed: 'reversed in (15): p_d_n, p_d_r'
    verdict: inconsistent
    rests_on:
      equations.yml: sha256:28f90207f31a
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
    why: As printed, nothing bounds $e$, and from $\theta = 2$ up the rows of (16) contradict each other. At 
      $\theta = 1$ we found no solution, but have no proof. With $e \le e_m$, every scenario has one.
  - id: subsidy-carbon-prices
    where: Sections 4.2.1, 4.2.2 and 4.2.4
    says: The carbon subsidy lowers the wholesale and retail prices of both products.
    printed: θ from 0 to 9 lowers new wholesale price (one of 4 statements)
    computed: new wholesale price 51.36 → 45.71 (4 of 4 hold)
    verdict: reproduced-with-changes
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: 'It is paid on each clean unit, so it acts as a cut in marginal cost, and part of that is passed on. The
      change: $e \le e_m$, and the row for $e$ as (1) gives it.'
  - id: subsidy-remanufacturing-prices
    where: Sections 4.2.1 and 4.2.2
    says: The remanufacturing subsidy makes remanufactured units cheaper, and raises the price paid for used 
      ones.
    printed: βm from 0 to 9 raises recycling price (one of 3 statements)
    computed: recycling price 23.14 → 25.06 (3 of 3 hold)
    verdict: reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: Manufacturers want more used units, bid for them, and must cut the price to sell what they remake.
  - id: subsidy-new-prices
    where: Section 4.2.2
    says: The remanufacturing subsidy lowers the wholesale and retail prices of new units too.
    printed: βm from 0 to 9 lowers new retail price (one of 2 statements)
    computed: new retail price 72.12 → 72.24 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: The wholesale price falls. But the links carry more in total, which raises their marginal cost, and 
      the retail price ends a little higher.
  - id: subsidy-carbon-recycling-price
    where: Section 4.2.1
    says: The carbon subsidy raises the price paid for used units.
    printed: θ from 0 to 9 raises recycling price
    computed: recycling price 23.14 → 23.05
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: The text reads this off a formula with $\lambda_2$ held still. In equilibrium $\lambda_2$ falls, 
      fewer units come back, and their price slips.
  - id: subsidy-consumer-prices
    where: Sections 4.2.3 and 4.2.4
    says: The consumer subsidy lowers the price paid for used units, and what consumers pay for both products.
    printed: βd from 0 to 9 lowers recycling price (one of 3 statements)
    computed: recycling price 23.14 → 16.16 (3 of 3 hold)
    verdict: reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: Consumers who are paid by the government accept less from the manufacturer, whose lower costs reach 
      the markets.
  - id: subsidy-consumer-recycling-price
    where: Section 4.2.4
    says: The consumer subsidy raises the price paid for used units.
    printed: βd from 0 to 9 raises recycling price
    computed: recycling price 23.14 → 16.16
    verdict: inconsistent
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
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
    why: This needs a check, because the subsidy multiplies two decisions and a manufacturer's problem is not 
      concave at the published $\alpha$. With $e \le e_m$, a search over each manufacturer's plans finds 
      nothing better. A retailer's problem is concave.
  - id: subsidy-table-3
    where: Table 3
    says: The table lists the equilibria when each subsidy is paid alone, at rates 1 to 9.
    printed: 162 cells; the first is 7.8650
    computed: 0 agree; the first is 10.1693
    verdict: not-reproduced
    rests_on:
      table-3.csv: sha256:7e4bd51ea0b1
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: Two different methods agree on other values. The printed ones break a constraint that is common to 
      every reading of (16), so no reading can give them.
  - id: subsidy-table-3-feasible
    where: Table 3 and constraint (3)
    says: The table's flows meet the model's constraints.
    printed: 27 equilibria
    computed: 27 break (3), by 3.54 to 3.61 units a manufacturer
    verdict: inconsistent
    rests_on:
      table-3.csv: sha256:7e4bd51ea0b1
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: In every scenario a manufacturer ships more remanufactured units than $\sigma_h$ times the used units
      that it takes back. The gap is thousands of times what rounding allows.
  - id: subsidy-table-3-order
    where: Section 5.1 and Table 3
    says: In the table, the carbon subsidy does most for every outcome, and the consumer subsidy comes second.
    printed: 6 orderings
    computed: the table keeps 5, and reverses q_ms_r at 9 rates
    verdict: inconsistent
    rests_on:
      table-3.csv: sha256:7e4bd51ea0b1
      experiments.yml: sha256:46e627592f1c
      statements.yml: sha256:06511ef8d92d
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
      table-3.csv: sha256:7e4bd51ea0b1
      experiments.yml: sha256:46e627592f1c
    why: The paper does not define $h$. Returns over sales gives every printed value once G1 and G2 are 
      swapped on the rows of $q_{ms}^r$.
  - id: subsidy-table-3-emissions
    where: Table 3, rows of total emissions
    says: The last rows are the emissions of the whole system.
    printed: 27 values for the system
    computed: the printed flows give 0 for the system, 27 for one manufacturer
    verdict: reproduced-with-changes
    rests_on:
      table-3.csv: sha256:7e4bd51ea0b1
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: Section 4.2.1's formula, applied to the printed flows, gives these values for one manufacturer. The 
      system has two.
  - id: subsidy-betas-recycling
    where: Section 5.1
    says: Either recycling subsidy raises remanufactured sales, returns and the recycling rate.
    printed: βd from 0 to 9 raises remanufactured units (one of 6 statements)
    computed: remanufactured units 9.57 → 10.53 (6 of 6 hold)
    verdict: reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: Both pay for a returned unit, so more come back and are remade.
  - id: subsidy-betas-new
    where: Sections 4.2.3 and 5.1
    says: Either recycling subsidy also raises the sales of new units.
    printed: βd from 0 to 9 raises new units (one of 2 statements)
    computed: new units 10.19 → 9.96 (0 of 2 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: Cheaper remanufactured units draw buyers away from new ones, and crowd the links that the two share.
  - id: subsidy-betas-abatement
    where: Section 5.1
    says: Either recycling subsidy makes manufacturers abate more.
    printed: βd from 0 to 9 raises abatement (one of 2 statements)
    computed: abatement 0.00 → 0.00 (0 of 2 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: Without the carbon subsidy, abatement appears in profit (1) only as a cost, so none is chosen. The 
      printed row for $e$ does make it rise with returns, but only through the term that lacks $\theta$, and 
      at a level where emissions are negative.
  - id: subsidy-betas-emissions
    where: Section 5.1
    says: Either recycling subsidy lowers total emissions.
    printed: βd from 0 to 9 lowers emissions (one of 2 statements)
    computed: emissions 48.43 → 48.24 (2 of 2 hold)
    verdict: reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: 'Slightly: remanufactured units displace a few new ones, which emit more. The sign depends on the published
      $r$, and turns if remanufacturing is a little less clean.'
  - id: subsidy-betas-profits
    where: Section 5.1, Figure 3
    says: Either recycling subsidy raises the profits of manufacturers, retailers and the system.
    printed: βd from 0 to 9 raises manufacturer's profit (one of 6 statements)
    computed: manufacturer's profit 642.69 → 645.60 (6 of 6 hold)
    verdict: reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: They do. Most of the gain goes to the retailers.
  - id: subsidy-carbon-abatement
    where: Section 5.1
    says: The carbon subsidy raises abatement and lowers total emissions.
    printed: θ from 0 to 9 raises abatement (one of 2 statements)
    computed: abatement 0.00 → 1.00 (2 of 2 hold)
    verdict: reproduced-with-changes
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: With $e \le e_m$ it does. At the published $\alpha$ the whole effect comes before the first printed 
      rate, where Table 3 has a gradual one; the assumed $\alpha$ makes it gradual.
  - id: subsidy-carbon-new
    where: Section 5.1, Figure 3
    says: The carbon subsidy raises the sales of new units, and the retailers' profit.
    printed: θ from 0 to 9 raises new units (one of 2 statements)
    computed: new units 10.19 → 10.94 (2 of 2 hold)
    verdict: reproduced-with-changes
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: 'A clean unit earns the subsidy, so more are made and sold. The change: $e \le e_m$, and the row for $e$
      as (1) gives it.'
  - id: subsidy-carbon-recycling
    where: Abstract, sections 5.1 and 7.1
    says: The carbon subsidy raises the recycling rate, returns and remanufactured sales.
    printed: θ from 0 to 9 raises recycling rate (one of 3 statements)
    computed: recycling rate 0.5096 → 0.4898 (0 of 3 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: It pays for emissions avoided, and a remanufactured unit has few to avoid. So it favours new units, 
      which displace remanufactured ones.
  - id: subsidy-manufacturer-peak
    where: Abstract, section 5.1, Figure 3
    says: Manufacturers' profit rises with the carbon subsidy up to $\theta = 6$, and falls after.
    printed: θ from 6 to 9 lowers manufacturer's profit (one of 2 statements)
    computed: manufacturer's profit 693.59 → 719.76 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: There is no peak. At the published $\alpha$ profit rises throughout. At the assumed $\alpha$ it falls
      throughout, which supports the paper's warning that this subsidy can hurt the firms that receive it.
  - id: subsidy-system-peak
    where: Section 5.1, Figure 3
    says: Total profit rises with the carbon subsidy up to $\theta = 8$, and not beyond.
    printed: θ from 8 to 9 lowers total profit (one of 2 statements)
    computed: total profit 2253.70 → 2277.61 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: At the published $\alpha$ it keeps rising, and at the assumed one it falls from the start.
  - id: subsidy-advice
    where: Section 6.3.1
    says: A medium carbon subsidy encourages both abatement and recycling, and costs no firm any profit.
    printed: θ from 0 to 6 raises recycling rate (one of 5 statements)
    computed: recycling rate 0.5096 → 0.4962 (4 of 5 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: At the published $\alpha$ everything holds but the recycling, which falls. We read medium as up to 6,
      as section 5.2 does.
  - id: subsidy-carbon-cleanest
    where: Sections 5.1, 6.1 and 7.1
    says: At equal rates, the carbon subsidy gives the most abatement, the lowest emissions and the most new 
      sales.
    printed: θ gives higher abatement than βd (one of 6 statements)
    computed: 'abatement at 9: 1.00 with θ, 0.00 with βd (6 of 6 hold)'
    verdict: reproduced-with-changes
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: 'It is the only one that pays for abatement. The change: $e \le e_m$, and the row for $e$ as (1) gives
      it.'
  - id: subsidy-carbon-recycles-most
    where: Sections 5.1, 6.1 and 7.1
    says: At equal rates, the carbon subsidy gives the highest recycling rate, returns and remanufactured 
      sales.
    printed: θ gives higher recycling rate than βd (one of 6 statements)
    computed: 'recycling rate at 9: 0.49 with θ, 0.54 with βd (0 of 6 hold)'
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: It gives the lowest of all three, at every rate and with either cost of abatement.
  - id: subsidy-carbon-retailers
    where: Section 5.1, Figure 3
    says: At equal rates, the carbon subsidy is always best for retailers.
    printed: θ gives higher retailer's profit than βd (one of 2 statements)
    computed: "retailer's profit at 9: 419.05 with θ, 419.55 with βd (1 of 2 hold)"
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: It is close. At the published $\alpha$ it beats the remanufacturing subsidy and just trails the 
      consumer subsidy.
  - id: subsidy-consumer-ahead
    where: Section 5.1, Figure 3
    says: At equal rates, the consumer subsidy does more than the remanufacturing subsidy for recycling, 
      emissions and retailers.
    printed: βd gives higher returns than βm (one of 5 statements)
    computed: 'returns at 9: 11.0815 with βd, 11.0317 with βm (5 of 5 hold)'
    verdict: reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: 'It does, but only because it pays more: $\beta_d$ is paid on every used unit, and $\beta_m$ on the share
      $\sigma_h$ that is remade. At equal outlay the two are identical.'
  - id: subsidy-consumer-ahead-new
    where: Section 5.1
    says: The consumer subsidy also gives more new sales and more abatement than the remanufacturing subsidy.
    printed: βd gives higher new units than βm (one of 2 statements)
    computed: 'new units at 9: 9.9556 with βd, 9.9675 with βm (0 of 2 hold)'
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: It displaces slightly more new units, and neither subsidy brings any abatement.
  - id: subsidy-best-policy
    where: Sections 5.1 and 6.1
    says: For manufacturers' and total profit, the carbon subsidy is best at low rates and the consumer 
      subsidy at high ones.
    printed: βd gives higher manufacturer's profit than θ (one of 8 statements)
    computed: "manufacturer's profit at 9: 645.60 with βd, 719.76 with θ (6 of 8 hold)"
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: The lines do not cross. The carbon subsidy is best at both ends with the published $\alpha$, and the 
      consumer subsidy with the assumed one. The paper gives no threshold, so we test its lowest and highest 
      rates.
  - id: subsidy-together-flows
    where: Section 5.2, Figure 4a-f
    says: With all three in place, raising any subsidy raises every flow and the recycling rate.
    printed: βd from 1 to 10 raises new units (one of 12 statements)
    computed: new units 10.39 → 10.16 (7 of 12 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: "Each subsidy helps one product at the other's expense, as it does alone: the recycling subsidies lower
      new sales, and the carbon subsidy lowers everything else."
  - id: subsidy-together-emissions
    where: Section 5.2, Figure 4a-f
    says: With all three in place, raising any subsidy raises abatement and lowers emissions.
    printed: θ from 3 to 9 raises abatement (one of 6 statements)
    computed: abatement 1.00 → 1.00 (0 of 6 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: At the published $\alpha$ nothing is left to cut anywhere on the grid. At the assumed $\alpha$ the 
      carbon subsidy does both, and the recycling subsidies lower abatement a little.
  - id: subsidy-together-profits
    where: Section 5.2, Figure 4g-i
    says: The recycling subsidies always raise both tiers' profits, and the carbon subsidy always raises the 
      retailers'.
    printed: βd from 1 to 10 raises manufacturer's profit (one of 5 statements)
    computed: manufacturer's profit 668.28 → 671.34 (5 of 5 hold)
    verdict: reproduced-with-changes
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: 'True at every step of the grid, with either cost of abatement. The change: $e \le e_m$, and the row for
      $e$ as (1) gives it.'
  - id: subsidy-together-peak
    where: Section 5.2, Figure 4g-i
    says: Manufacturers' profit rises as $\theta$ goes from 3 to 6, and falls from 6 to 9.
    printed: θ from 6 to 9 lowers manufacturer's profit (one of 2 statements)
    computed: manufacturer's profit 694.02 → 720.16 (1 of 2 hold)
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: It rises over both steps at the published $\alpha$, and falls over both at the assumed one.
  - id: subsidy-together-system
    where: Section 5.2, Figure 4g-i
    says: While both recycling subsidies are below 7, total profit rises with the carbon subsidy.
    printed: θ from 3 to 9 raises total profit
    computed: total profit 2149.30 → 2291.45
    verdict: reproduced-with-changes
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: With $e \le e_m$ it does at the published $\alpha$, though nothing changes at 7. At the assumed 
      $\alpha$ it falls.
  - id: subsidy-together-slows
    where: Section 5.2, Figure 4g-i
    says: Total profit gains less from the carbon subsidy above $\theta = 6$ than below.
    printed: total profit gains less above θ = 6
    computed: +71.08 below, +72.00 above on average; less in 0 of 100
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: The second step brings slightly more than the first, because the subsidy is paid on more units.
  - id: subsidy-together-dominates
    where: Abstract, sections 5.2, 6.1 and 7.1
    says: An equal rise moves every flow, the recycling rate and emissions most if it is in the carbon 
      subsidy, then the consumer subsidy.
    printed: θ moves returns more than βd (one of 12 statements)
    computed: 'change in returns: 0.01 with θ, 0.32 with βd (5 of 12 hold)'
    verdict: not-reproduced
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: We compare the sizes of the changes for a rise of 3 from the same scenario. The carbon subsidy moves 
      recycling least. It does dominate new sales at the published $\alpha$, and abatement and emissions at 
      the assumed one.
  - id: subsidy-together-consumer
    where: Section 5.2, Figure 4g-i
    says: At any carbon subsidy, the consumer subsidy does more for total profit than the remanufacturing 
      subsidy.
    printed: βd moves total profit more than βm
    computed: 'change in total profit: 22.93 with βd, 21.78 with βm'
    verdict: reproduced-with-changes
    rests_on:
      statements.yml: sha256:06511ef8d92d
      network.yml: sha256:abe56f6bc83e
      experiments.yml: sha256:46e627592f1c
    why: With $e \le e_m$ it does, and again only because an equal rate is a larger payment.
