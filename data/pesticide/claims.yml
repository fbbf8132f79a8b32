format: 1
causes:
  - id: pesticide-later-flows
    title: The flows of Table 2 after collection fit no feasible plan.
    changes_conclusion: true
    effect: >-
      More waste is sold or buried than exists, so the table does not show that the scheme is feasible. The
      collection flows are exact, and the chosen sites may still be the best.
    demonstration: >-
      Add the last two rows of Table 2: $5864.74 + 3623.11 = 9487.85$. All the waste in Table 1 comes to
      $6416.10$.
    question: >-
      What do the letters and amounts in the last five rows stand for, and is the solver's full list of flows
      available?
  - id: pesticide-totals-only
    title: Equation 16 limits only totals over the network.
    changes_conclusion: null
    effect: >-
      Solved as printed, it sends waste to centres that are not built. Written for each site it works, and the
      collection flows suggest that this is the version that was solved.
    demonstration: >-
      Take two areas, each with one lot and a candidate recycling centre that holds two. Build one centre, as
      assumption (4) asks. Equation 16 then lets each area deliver to its own site, though one was never built.
    question: Did the Lingo model have a balance and a capacity for each site?
  - id: pesticide-warm-up
    title: Each of the three introductory models needs a small repair.
    changes_conclusion: false
    effect: None of them is used for the result.
    demonstration: >-
      Equation 6 has $x_0, y_0$ for $x_i, y_i$. In equation 8, $v_c$ is the derivative of $u\sqrt{s}$, not of
      $s\sqrt{u}$. Equation 9 has no constraints, so shutting every depot costs nothing.
    question: Do equations 6 and 8 read the same in the typeset paper?
  - id: pesticide-inverse-density
    title: Table 1 gives the inverse of the population density.
    changes_conclusion: false
    effect: No equation that the text defines uses the column.
    demonstration: For area A, $1000 \times 16.25 / 37414 = 0.434329395$, which is the printed value.
    question: >-
      Is the column meant as km² for each thousand people, and does it enter the nuisance of equation 13?
claims:
  - id: pesticide-density
    where: Table 1
    says: The fourth column is each area's population density.
    table: {file: published/table-1.csv, columns: {density: population/km2}}
    repair:
      table: {file: published/table-1.csv, columns: {density: 1000*km2/population}}
      change: the column is read as km² for each thousand people
    printed: "12 cells of density"
    computed: as printed, 0 of 12 agree; density for area A is 2302.4, not 0.434329395; and 11 more; after the change, 12 of 12 agree
    verdict: reproduced-with-changes
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
    evidence: computed
    basis: published
    cause: pesticide-inverse-density
    why: Every printed digit follows once the column is read as km² for each thousand people, the inverse of a
      density.
  - id: pesticide-collection
    where: Tables 1 and 2
    says: The recycling centres collect all the waste of every area.
    printed: 6416.10 lots arise in 12 areas
    computed: 6416.10 collected; 12 areas agree to the last digit
    verdict: reproduced
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
    evidence: computed
    basis: published
    why: Each area appears once in the top of Table 2, with exactly its amount in Table 1.
  - id: pesticide-sites-listed
    where: Section 3.2 and Table 2
    says: The sites that the text names for each tier are those that receive flows in Table 2.
    printed: 'the text: D E F G L; C F K; I; E'
    computed: 'Table 2: D E F G L; C F K; I; E'
    verdict: reproduced
    rests_on:
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: published
    why: The two lists agree, tier by tier.
  - id: pesticide-existing-landfill
    where: Section 3.2
    says: What cannot be reused goes to the hazardous waste site that already stood at E.
    printed: the existing site is at E
    computed: Table 2 sends its landfill flows to E
    verdict: reproduced
    rests_on:
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: published
    why: Table 2 agrees. The model has no variable for opening a landfill, so we treat this site as an input.
  - id: pesticide-processing-total
    where: Table 2 and equation 16
    says: Everything collected goes on to a processing centre.
    printed: 5238.10 lots go to processing
    computed: 6416.10 must; 1178.00 are not listed
    verdict: not-checkable
    rests_on:
      table-2.csv: sha256:2645b3990ad9
    evidence: computed
    basis: published
    why: >-
      The listed flows fall short. But the paper says that it lists only some, and those that are not in the
      text we had could make up the difference.
  - id: pesticide-output-total
    where: Table 2 and the abstract
    says: The flows of Table 2 belong to a feasible plan.
    printed: 5864.74 + 3623.11 = 9487.85 lots leave processing
    computed: 6416.10 exist; the listed output is 148% of that
    verdict: inconsistent
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
    evidence: computed
    basis: published
    cause: pesticide-later-flows
    why: More is sold or buried than was ever collected, which equation 16 forbids. Unlisted flows could only 
      widen the gap.
  - id: pesticide-senders
    where: Table 2
    says: Waste reaches each facility from the places whose letters stand beside it.
    printed: 11 flows after collection, each with a letter
    computed: 3 are possible if the letter is the sender, 0 if it is the area of origin
    verdict: inconsistent
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: published
    cause: pesticide-later-flows
    why: Read as senders, most letters name places with no centre of the tier before. Read as origins, each 
      names an area that produces less than the flow.
  - id: pesticide-factor-count
    where: Section 2.3.1 and Figure 4
    says: The vector $R$ has one weight for each factor in the four clusters.
    printed: R has 12 entries
    computed: the text lists 12 factors in 4 clusters
    verdict: reproduced
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: published
    why: The counts agree, so no listed factor lacks a weight.
  - id: pesticide-weighted-columns
    where: Equation 2
    says: Multiplying each block by its cluster's weight gives columns that sum to 1.
    printed: each column of the product sums to 1
    computed: "12 of 12 do if all factors are linked, and 0 with our assumed links"
    verdict: not-checkable
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: illustration
    why: >-
      It holds if each factor has a driver in every cluster that its own cluster depends on, and otherwise the
      column needs rescaling. The links are not in the text we had, though Figure 4 may show them.
  - id: pesticide-limit
    where: Equation 3
    says: High powers of a weighted supermatrix settle to equal columns, which are the weights.
    printed: a high power has equal columns, which are the weights
    computed: 'assumed network: 12 of 12 columns of the 256th power equal the limit priorities'
    verdict: reproduced
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: illustration
    why: >-
      This is the standard method, and it works on a well-connected network such as our assumed one. A pure
      cycle or a hierarchy would need another kind of limit.
  - id: pesticide-weights-sum
    where: Equation 4
    says: $R$ is a column of the limit supermatrix.
    printed: the entries of R sum to 0.744
    computed: a column of the limit sums to 1; rounding explains at most 0.006
    verdict: not-checkable
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: published
    why: >-
      A whole column sums to 1, whatever the judgments, so $R$ is not all of one. It may be the factors' part,
      if further nodes, such as the four clusters, took the rest. Figure 4 may show them, and is not in the
      text we had.
  - id: pesticide-large-factors
    where: Figure 5 and section 5
    says: Type, quantity, location, operation cost, volume, construction cost, externality and distance have 
      large weights.
    printed: 8 of 12 factors are called large
    computed: if R follows the order of the text, they rank 2, 3, 6, 8, 9, 10, 11, 12; if they are listed from the largest down, R falls into clusters, as in 18 of 1680 labellings
    verdict: not-checkable
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: published
    why: >-
      The order of $R$ is not in the text we had, though Figure 5 may show it. It is probably not that of the
      text: reading this list as falling puts each cluster's weights side by side, which few labellings do.
      That order is inferred from the claim, so it cannot test the claim.
  - id: pesticide-weights
    where: Equation 4
    says: The pairwise judgments lead to the twelve weights in $R$.
    printed: 0.026 0.139 0.141 0.066 0.009 0.073 0.076 0.025 0.063 0.011 0.048 0.067
    computed: 'assumed judgments: 0.089 0.048 0.017 0.162 0.123 0.181 0.034 0.063 0.026 0.110 0.078 0.068'
    verdict: not-checkable
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: illustration
    why: >-
      The judgments are not in the text we had. Ours are assumed, so the difference shows nothing about the
      paper's.
  - id: pesticide-gravity
    where: Equations 5 to 7
    says: Equations 6 and 7 give the point with the least transport cost.
    printed: d_i = sqrt((X - x_0)^2 + (Y - y_0)^2)
    computed: as printed, 0.28 km from the optimum; after the change, 0.00 km from the optimum
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:646e14a28c96
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    cause: pesticide-warm-up
    why: The printed distance has $x_0, y_0$ and no $i$, so it cancels and leaves a plain weighted mean. With 
      $x_i, y_i$ in their place, the equations hold at the true optimum.
  - id: pesticide-marginal-cost
    where: Equation 8
    says: $v_c$ is the marginal cost of the storage cost $Z_c$.
    printed: Z = s*sqrt(u), v = u/(2*sqrt(s))
    computed: as printed, the slope is sqrt(u); after the change, the slope is u/(2*sqrt(s))
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:646e14a28c96
    evidence: proved
    basis: published
    cause: pesticide-warm-up
    why: It is the derivative of $u\sqrt{s}$. Swapping the two letters in $Z_c$ mends it, and gives the 
      economies of scale that the method is about.
  - id: pesticide-heuristic
    where: Section 2.3.2
    says: The Baumol-Wolfe method lowers the cost step by step, but may miss the optimum.
    printed: the optimum is not guaranteed
    computed: 'assumed costs: it misses in 3 of 5 cases, by up to 10.9%'
    verdict: reproduced
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: One case is enough to show it, and trying every assignment finds the optimum to compare with.
  - id: pesticide-two-stage
    where: Equation 9
    says: Minimising equation 9 chooses the best depots.
    printed: transport cost × Y_j, summed over depots, with no constraints
    computed: as printed, the least cost with one depot is 0; after the change, the least cost with one depot is 42503
    verdict: reproduced-with-changes
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    cause: pesticide-warm-up
    why: No constraint is printed, and a closed depot's flows cost nothing. Once all waste must pass through 
      open depots, the product with $Y_j$ changes nothing and a linear model gives the same optimum.
  - id: pesticide-objective
    where: Equations 10 to 15
    says: >-
      Equation 15 joins the economic cost of equations 10 to 12 and the negative utility cost of equation 13.
    printed: "11 sums in equation 15"
    computed: equations 10 to 13 exceed it by f_a*m_a
    verdict: reproduced
    rests_on:
      equations.yml: sha256:646e14a28c96
    evidence: proved
    basis: published
    why: >-
      It is their sum, less the cost of collection $f_a m_a$. That is a constant, so leaving it out changes no
      plan.
  - id: pesticide-linear
    where: Section 2.3.3 and equations 13 to 15
    says: The model is a linear mixed integer programme.
    printed: linear in the flows and the switches
    computed: as printed, degree 2; after the change, degree 1, and our plan's nuisance is 30432 with Y_c and 30432 without
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:646e14a28c96
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    cause: pesticide-totals-only
    why: The nuisance multiplies a flow by an open-or-shut variable. If a shut site can receive nothing, the 
      product equals the flow and the model is linear.
  - id: pesticide-constraints
    where: Equation 16
    says: The constraints describe a network in which waste passes through the centres that are built.
    printed: balance and capacity for the network as a whole
    computed: as printed, unbuilt sites get 85% of recycling, 100% of processing, 100% of redistribution; after the change, the audit finds 0 faults
    verdict: reproduced-with-changes
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    cause: pesticide-totals-only
    why: >-
      They limit only totals over the network, so one site's capacity can be used at another. Building a
      centre of each kind, as assumption (4) asks, does not send the waste there. With a balance and a capacity
      for each site, the plan in our assumed district passes the audit.
  - id: pesticide-recycling-sites
    where: Section 3.2 and Figure 9
    says: The best recycling centres are at G, E, D, L and F.
    printed: D E F G L
    computed: 'assumed district: C D E I L with no cap on nuisance; D H I L with the cap'
    verdict: not-checkable
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: >-
      The distances, candidate sites, costs and capacities are not in the text we had, though Figure 9 may
      show the map. Our sites come from assumed ones.
  - id: pesticide-processing-sites
    where: Section 3.2 and Figure 9
    says: The best processing centres are at C, K and F.
    printed: C F K
    computed: 'assumed district: E I with no cap on nuisance; H I with the cap'
    verdict: not-checkable
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: >-
      Besides distances, costs and capacities, this needs the nuisance terms and their cap. They are not in
      the text we had.
  - id: pesticide-redistribution-site
    where: Section 3.2 and Figure 9
    says: The best redistribution centre is at I.
    printed: I
    computed: 'assumed district: E I with no cap on nuisance; H I with the cap'
    verdict: not-checkable
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: >-
      It depends on where the processing centres are, and on distances and costs that are not in the text we
      had.
  - id: pesticide-trial
    where: Section 3.1 and Figure 7
    says: A local trial of the recovery network went very well.
    printed: "\"achieved remarkable results\""
    computed: "nothing: a test needs return rates before and during the trial"
    verdict: not-checkable
    evidence: computed
    basis: published
    rests_on: {}
    why: The paper reports the trial. Its return rates are not in the text we had.
  - id: pesticide-market
    where: Section 3.2
    says: Market research found buyers for the redistributed products.
    printed: "\"were welcomed by the market\""
    computed: "nothing: a test needs the prices, sales or answers from the market research"
    verdict: not-checkable
    evidence: computed
    basis: published
    rests_on: {}
    why: The paper reports the research. Its figures are not in the text we had.
  - id: pesticide-benefits
    where: Section 4
    says: The scheme brings ecological and social benefits.
    printed: four ecological and three social benefits
    computed: "nothing: a test needs a measure of each, with and without the scheme"
    verdict: not-checkable
    evidence: computed
    basis: published
    rests_on: {}
    why: >-
      The paper argues for these from the harm that discarded packaging does. Measurements of them are not in
      the text we had, and the model does not compute them.
