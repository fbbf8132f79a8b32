format: 1
claims:
  - id: pesticide-register
    where: Section 2.2
    says: Records of stock, purchases and returns show which farmers return less than 90% of their packages.
    printed: a farmer must return at least 90%
    computed: 'synthetic sample: 5 of 24 fall short, and the register names 5'
    verdict: reproduced
    rests_on:
      register.yml: sha256:c7ee938118f7
      table-1.csv: sha256:66f36aa52cf1
    evidence: computed
    basis: illustration
    why: The scheme works as described. This tests its bookkeeping on made-up records, and says nothing of how
      farmers behave.
  - id: pesticide-density
    where: Table 1
    says: The fourth column is each area's population density.
    table: {file: published/table-1.csv, columns: {density: population/km2}}
    repair:
      table: {file: published/table-1.csv, columns: {density: 1000*km2/population}}
      change: the column is read as km² for each thousand people
    printed: "12 cells of density"
    computed: as printed, 0 of 12 agree; density in row 2 is 2302.4, not 0.434329395; and 11 more; after the change, 12 of 12 agree
    verdict: reproduced-with-changes
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
    evidence: computed
    basis: published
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
    why: The listed flows fall short. The paper lists only some flows, and those it leaves out could make up 
      the difference.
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
  - id: pesticide-eigenvalue
    where: Equation 1
    says: Averaging the ratios of $Aw$ to $w$ gives a judgment matrix's largest eigenvalue.
    printed: λmax is the mean of (Aw)ᵢ / wᵢ
    computed: it equals the largest eigenvalue in 27 of 27 assumed matrices
    verdict: reproduced
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: illustration
    why: This is exact whenever $w$ is the leading eigenvector.
  - id: pesticide-weighted-columns
    where: Equation 2
    says: Multiplying each block by its cluster's weight gives columns that sum to 1.
    printed: each column of the product sums to 1
    computed: 'assumed network: 0 of 12 do (least 0.375); 12 once rescaled'
    verdict: reproduced-with-changes
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: illustration
    why: That needs each factor to have a driver in every cluster that its own cluster depends on. Otherwise 
      the column must be rescaled afterwards, a standard step that the equation leaves out.
  - id: pesticide-limit
    where: Equation 3
    says: High powers of the weighted supermatrix settle to equal columns, which are the weights.
    printed: a high power has equal columns, which are the weights
    computed: 'assumed network: 12 of 12 columns of the 256th power equal the limit priorities'
    verdict: reproduced
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: illustration
    why: This holds for a well-connected network such as ours. A pure cycle or a hierarchy would need another 
      kind of limit.
  - id: pesticide-weights-sum
    where: Equation 4
    says: $R$ is a column of the limit supermatrix.
    printed: the entries of R sum to 0.744
    computed: a column of the limit sums to 1; rounding explains at most 0.006
    verdict: inconsistent
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: published
    why: Such a column sums to 1, whatever the judgments. Either some entries are misprinted, or the network 
      had further nodes that took the rest.
  - id: pesticide-large-factors
    where: Figure 5 and section 5
    says: Type, quantity, location, operation cost, volume, construction cost, externality and distance have 
      large weights.
    printed: 8 of 12 factors are called large
    computed: if R follows the order of the text, they rank 2, 3, 6, 8, 9, 10, 11, 12
    verdict: not-checkable
    rests_on:
      factors.yml: sha256:6727b876353c
    evidence: computed
    basis: published
    why: The text does not give the order of $R$; Figure 5, which we could not see, may. In the order of the 
      text, the four smallest weights all belong to factors called large, and the largest does not.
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
    why: No judgment is published. Ours are assumed, so the difference shows nothing about the paper's.
  - id: pesticide-gravity
    where: Equations 5 to 7
    says: Equations 6 and 7 give the point with the least transport cost.
    printed: d_i = sqrt((X - x_0)^2 + (Y - y_0)^2)
    computed: 'assumed map: 0.28 km from the optimum as printed, 0.00 km with x_i and y_i'
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:18977c181d59
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: The printed distance has $x_0, y_0$ and no $i$, so it cancels and leaves a plain weighted mean. With 
      $x_i, y_i$ in their place, the equations hold at the true optimum.
  - id: pesticide-marginal-cost
    where: Equation 8
    says: $v_c$ is the marginal cost of the storage cost $Z_c$.
    printed: Z = s sqrt(u), v = u/(2 sqrt(s))
    computed: dZ/ds = sqrt(u); for Z = sqrt(s) u it is u/(2 sqrt(s))
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:18977c181d59
    evidence: computed
    basis: published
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
    computed: 'assumed map, one depot: 0 as printed; 42503 through open depots only'
    verdict: reproduced-with-changes
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: No constraint is printed, and a closed depot's flows cost nothing. Once all waste must pass through 
      open depots, the product with $Y_j$ changes nothing and a linear model gives the same optimum.
  - id: pesticide-objective
    where: Equations 10 to 15
    says: With the nuisance turned into a constraint, equation 15 is the economic cost of equations 10 to 12.
    printed: 11 sums in equation 15, 11 in equations 10 to 12
    computed: equation 15 adds P_c Q^ei X_bc Y_c and drops f_a m_a
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:18977c181d59
    evidence: computed
    basis: published
    why: Equation 15 still contains the nuisance, which must go if it is to be a cost. It also drops the cost 
      of collection, a constant that changes no plan.
  - id: pesticide-linear
    where: Section 2.3.3 and equations 13 to 15
    says: The model is a linear mixed integer programme.
    printed: linear in the flows X and the choices Y
    computed: degree 2; in our plan the nuisance is 30432 with Y_c and 30432 without
    verdict: reproduced-with-changes
    rests_on:
      equations.yml: sha256:18977c181d59
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: The nuisance multiplies a flow by an open-or-shut variable. If a shut site can receive nothing, the 
      product equals the flow and the model is linear.
  - id: pesticide-constraints
    where: Equation 16
    says: The constraints describe a network in which waste passes through the centres that are built.
    printed: balance and capacity for the network as a whole
    computed: 'assumed district: unbuilt sites get 85% of recycling, 100% of processing, 100% of redistribution'
    verdict: not-reproduced
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: They limit only totals over the network, so one site's capacity can be used at another. Whatever the 
      inputs, no constraint mentions $Y_d$, so a redistribution centre that costs anything is never built.
  - id: pesticide-no-optimum
    where: Section 3.2
    says: A model like this cannot be solved to a true optimum, only to a fairly good plan.
    printed: only a relatively optimal plan can be had
    computed: 'assumed district: a plan that costs 77909, and a proof that none is below 77909'
    verdict: not-reproduced
    rests_on:
      table-1.csv: sha256:66f36aa52cf1
      table-2.csv: sha256:2645b3990ad9
      sites.yml: sha256:06dd49df1346
    evidence: computed
    basis: illustration
    why: Large cases can be too hard. But with twelve areas, branch and bound finishes, and its bound proves that no 
      plan is cheaper.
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
    why: The distances, candidate sites, costs and capacities are not published. Our sites come from assumed 
      ones.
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
    why: Besides distances, costs and capacities, this needs the nuisance terms and their cap. None is 
      published.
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
    why: It depends on where the processing centres are, and on distances and costs that are not published.
