format: 1
models:
  table_2: published/table-2.yml
  table_3: published/table-3.yml
  # C_g is not printed. It cancels from the dynamics, so any value does.
  simulation_1: {file: published/table-2.yml, rows: published/simulations.csv, row: 1, with: {C_g: 0.1}}
  simulation_2: {file: published/table-2.yml, rows: published/simulations.csv, row: 2, with: {C_g: 0.1}}
  simulation_3: {file: published/table-2.yml, rows: published/simulations.csv, row: 3, with: {C_g: 0.1}}
  simulation_4: {file: published/table-2.yml, rows: published/simulations.csv, row: 4, with: {C_g: 0.1}}
  simulation_5: {file: published/table-3.yml, rows: published/simulations.csv, row: 5, with: {C_g: 0.1}}
define:  # the paper's notation; it writes the averages U_1 and U_2 with a bar
  U_1m: payoff[reprocessor,optimise]
  U_1n: payoff[reprocessor,refuse]
  U_1: x*U_1m + (1 - x)*U_1n
  U_2r: payoff[recycler,optimise]
  U_2n: payoff[recycler,refuse]
  U_2: y*U_2r + (1 - y)*U_2n
  F_x: rate[x]
  F_y: rate[y]
  J_11: jacobian[x,x]
  J_12: jacobian[x,y]
  J_21: jacobian[y,x]
  J_22: jacobian[y,y]
  det: J_11*J_22 - J_12*J_21
  tr: J_11 + J_22
names:
  ends_at: the end from the assumed start
  basin_11: the share of starts that reach (1, 1)
  kind_00: the kind of (0, 0)
  kind_01: the kind of (0, 1)
  kind_10: the kind of (1, 0)
  kind_11: the kind of (1, 1)
  simulation_1: simulation 1
  simulation_2: simulation 2
  simulation_3: simulation 3
  simulation_4: simulation 4
  simulation_5: simulation 5
claims:
  - id: agri-equations-1-3
    where: Equations (1) to (3)
    says: The reprocessor's expected payoffs follow from Table 2.
    formula:
      model: table_2
      printed:
        U_1m: (1 + gamma)*pi_m + y*pi_e - C_m - C_g + d
        U_1n: pi_m - y*pi_mj - C_g
        U_1: x*U_1m + (1 - x)*U_1n
    printed: U_1m = (1 + gamma)*pi_m + y*pi_e - C_m - C_g + d (one of 3 statements)
    computed: the same formula (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: Each printed side, less the one derived from Table 2, simplifies to zero.
  - id: agri-equation-4
    where: Equation (4)
    says: The reprocessors' replicator equation follows from those payoffs.
    formula:
      model: table_2
      printed:
        F_x:
          - x*(U_1m - U_1)
          - x*(1 - x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d]
    printed: F_x = x*(U_1m - U_1) (one of 2 statements)
    computed: the same formula (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: Both printed forms equal the replicator equation derived from Table 2.
  - id: agri-equations-5-7
    where: Equations (5) to (7)
    says: The recycler's expected payoffs follow from Table 2.
    formula:
      model: table_2
      printed:
        U_2r: (1 + theta)*pi_f + x*pi_r - C_r - C_g + S_0
        U_2n: x*S_0 + pi_f - x*pi_fj - C_g
        U_2: y*U_2r + (1 - y)*U_2n
    printed: U_2r = (1 + theta)*pi_f + x*pi_r - C_r - C_g + S_0 (one of 3 statements)
    computed: the same formula (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: They follow from Table 2, including the term $xS_0$ in (6), which comes from the one cell without 
      $S_0$.
  - id: agri-equation-8
    where: Equation (8)
    says: The recyclers' replicator equation follows from those payoffs.
    formula:
      model: table_2
      printed:
        F_y:
          - y*(U_2r - U_2)
          - y*(1 - y)*(U_2r - U_2n)
          - y*(1 - y)*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r]
    printed: F_y = y*(U_2r - U_2) (one of 3 statements)
    computed: the same formula (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: All three printed forms equal the replicator equation derived from Table 2.
  - id: agri-equation-9
    where: Equation (9)
    says: The two equations together are the dynamics without subsidy.
    formula:
      model: table_2
      printed:
        F_x: x*(1 - x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d]
        F_y: y*(1 - y)*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r]
    printed: F_x = x*(1 - x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d] (one of 2 statements)
    computed: the same formula (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: Both rows equal the derived ones.
  - id: agri-equation-10
    where: Equation (10)
    says: The Jacobian without subsidy is the derivative of equation (9).
    formula:
      model: table_2
      printed:
        J_11: 1 - 2*x*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d]
        J_12: x*(1 - x)*(pi_e + pi_mj)
        J_21: y*(1 - y)*(pi_r - S_0 + pi_fj)
        J_22: 1 - 2*y*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r]
    repair:
      printed:
        J_11: (1 - 2*x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d]
        J_22: (1 - 2*y)*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r]
      change: brackets round 1 - 2x and 1 - 2y
    printed: J_11 = 1 - 2*x*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d] (one of 4 statements)
    computed: as printed, J_11 = (1 - 2*x)*(-C_m + d + gamma*pi_m + y*(pi_e + pi_mj)), which gives -0.5252 where the printed one gives -0.7188 (2 of 4 hold); after the change, the same formula (4 of 4 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: >-
      The diagonal reads $1 - 2x[\dots]$ where the derivative is $(1 - 2x)[\dots]$. The brackets may have been
      lost from the text that we read: the propositions use the right form.
  - id: agri-equation-11
    where: Equation (11)
    says: A subsidy $S_y$ adds to each firm's gain from optimising.
    formula:
      model: table_3
      printed:
        F_x: x*(1 - x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d + S_y]
        F_y: y*(1 - y)*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r + S_y]
    printed: F_x = x*(1 - x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d + S_y] (one of 2 statements)
    computed: the same formula (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
    evidence: proved
    basis: published
    why: Both rows equal the replicator equations derived from Table 3.
  - id: agri-equation-12
    where: Equation (12)
    says: The Jacobian with subsidy is the derivative of equation (11).
    formula:
      model: table_3
      printed:
        J_11: 1 - 2*x*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d + S_y]
        J_12: x*(1 - x)*(pi_e + pi_mj)
        J_21: y*(1 - y)*(pi_r - S_0 + pi_fj)
        J_22: 1 - 2*y*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r + S_y]
    repair:
      printed:
        J_11: (1 - 2*x)*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d + S_y]
        J_22: (1 - 2*y)*[x*(pi_r - S_0 + pi_fj) + theta*pi_f + S_0 - C_r + S_y]
      change: brackets round 1 - 2x and 1 - 2y
    printed: J_11 = 1 - 2*x*[y*(pi_e + pi_mj) + gamma*pi_m - C_m + d + S_y] (one of 4 statements)
    computed: as printed, J_11 = (1 - 2*x)*(-C_m + S_y + d + gamma*pi_m + y*(pi_e + pi_mj)), which gives 0.04423 where the printed one gives -1.167 (2 of 4 hold); after the change, the same formula (4 of 4 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
    evidence: proved
    basis: published
    why: The diagonal lacks the same brackets as in (10). The determinant and trace that follow use the right 
      form.
  - id: agri-fixed-subsidy
    where: Assumption 7, Tables 1 to 3
    says: The recycler's standing subsidy $S_0$ is a fixed payment for treating waste that cannot be recycled.
    printed: a fixed subsidy
    computed: paid in 6 of the two tables' 8 cells
    verdict: inconsistent
    rests_on:
      table-2.yml: sha256:721eed939237
      table-3.yml: sha256:cec9b5c54a11
    evidence: computed
    basis: published
    why: >-
      Both tables leave it out when neither firm optimises, so there it acts as a reward for optimising. The
      equations follow the tables, and so do we. With $S_0$ in every cell it would drop out of the dynamics.
  - id: agri-equilibria
    where: Section 5.1
    says: The system rests at the four corners and at one mixed point, $E_4$.
    printed: (0, 0), (0, 1), (1, 0), (1, 1) and E4
    computed: (0, 0), (0, 1), (1, 0), (1, 1) and the same E4
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      equations.yml: sha256:b66c270940aa
      stability.yml: sha256:5721402cd3b4
    evidence: computed
    basis: published
    why: >-
      Solving the derived equations gives the same five points. $E_4$ is a state of the game only when it lies
      in the unit square.
  - id: agri-proposition-1
    where: Proposition 1
    says: If neither firm gains from optimising alone, the system is stable where neither optimises.
    formula:
      model: table_2
      at: {x: 0, y: 0}
      printed:
        J_11: gamma*pi_m - C_m + d
        J_22: theta*pi_f + S_0 - C_r
        J_12: 0
    printed: "at x = 0, y = 0: J_11 = gamma*pi_m - C_m + d (one of 3 statements)"
    computed: the same formula (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: >-
      The two inequalities say exactly that both eigenvalues at (0, 0) are negative. That is local stability:
      it does not make (0, 0) the only place to end.
  - id: agri-proposition-2
    where: Proposition 2
    says: If the recycler gains alone and the reprocessor loses by joining, the system is stable at (0, 1).
    formula:
      model: table_2
      at: {x: 0, y: 1}
      printed:
        J_11: pi_e + pi_mj + gamma*pi_m - C_m + d
        -J_22: theta*pi_f + S_0 - C_r
        J_12: 0
    printed: "at x = 0, y = 1: J_11 = pi_e + pi_mj + gamma*pi_m - C_m + d (one of 3 statements)"
    computed: the same formula (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: The two inequalities say exactly that both eigenvalues at (0, 1) are negative.
  - id: agri-proposition-3
    where: Proposition 3
    says: If the reprocessor gains alone and the recycler loses by joining, the system is stable at (1, 0).
    formula:
      model: table_2
      at: {x: 1, y: 0}
      printed:
        -J_11: gamma*pi_m - C_m + d
        J_22: pi_r + pi_fj + theta*pi_f - C_r
        J_12: 0
    printed: "at x = 1, y = 0: -J_11 = gamma*pi_m - C_m + d (one of 3 statements)"
    computed: the same formula (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: The two inequalities say exactly that both eigenvalues at (1, 0) are negative.
  - id: agri-proposition-4
    where: Proposition 4
    says: If each firm gains by joining the other, the system is stable where both optimise.
    formula:
      model: table_2
      at: {x: 1, y: 1}
      printed:
        -J_11: pi_e + pi_mj + gamma*pi_m - C_m + d
        -J_22: pi_r + pi_fj + theta*pi_f - C_r
        J_12: 0
    printed: "at x = 1, y = 1: -J_11 = pi_e + pi_mj + gamma*pi_m - C_m + d (one of 3 statements)"
    computed: the same formula (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    why: >-
      The two inequalities say exactly that both eigenvalues at (1, 1) are negative. They can hold together
      with those of Proposition 1, and then the start decides.
  - id: agri-labels-2
    where: Section 5.2 (2), Figure 5
    says: Under Proposition 2, (0, 0) and (1, 0) are saddles and (1, 1) is the unstable corner.
    printed: (0, 0) saddle, (1, 0) saddle, (1, 1) unstable
    computed: 'as printed: if also c + e < 0; with (1, 0) the unstable corner: if also c + e > 0'
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
      stability.yml: sha256:5721402cd3b4
    evidence: computed
    basis: published
    why: >-
      The printed labels need a recycler who gains less with a partner than alone, which is so in no
      simulation. Otherwise (1, 0) and (1, 1) change places. The stable corner is unaffected.
  - id: agri-labels-3
    where: Section 5.2 (3), Figure 6
    says: Under Proposition 3, (0, 0) and (0, 1) are saddles and (1, 1) is the unstable corner.
    printed: (0, 0) saddle, (0, 1) saddle, (1, 1) unstable
    computed: 'as printed: never; with (0, 1) the unstable corner: if also c < 0'
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
      stability.yml: sha256:5721402cd3b4
    evidence: computed
    basis: published
    why: >-
      The printed labels need a reprocessor who gains less with a partner than alone, which positive
      $\pi_e$ and $\pi_{mj}$ rule out. In simulation 3, (0, 1) and (1, 1) change places. The stable corner is unaffected.
  - id: agri-labels-4
    where: Section 5.2 (4), Figure 7
    says: Under Proposition 4, (0, 1) and (1, 0) are saddles and (0, 0) is unstable.
    printed: (0, 0) unstable, (0, 1) saddle, (1, 0) saddle
    computed: 'as printed: if also a > 0 and c > 0; simulation 1 meets Proposition 4 and is said to end at (0, 0)'
    verdict: inconsistent
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
      stability.yml: sha256:5721402cd3b4
      outcomes.csv: sha256:49bc3c314e19
    evidence: computed
    basis: published
    why: >-
      The labels also need each firm to gain from optimising alone, as in simulation 4. The paper's first
      simulation meets Proposition 4 and is reported to end at (0, 0).
  - id: agri-best-for-both
    where: Section 5.2, last paragraph
    says: Each firm earns most, and the two together earn most, when both optimise.
    printed: under Proposition 4, (1, 1) is best for both
    computed: proved if also a > 0 and c > 0; a firm does better elsewhere in simulations 1, 2
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
      stability.yml: sha256:5721402cd3b4
    evidence: computed
    basis: published
    why: >-
      This is so if each also gains from optimising alone. Proposition 4 is not enough: a firm may join only
      to avoid the loss from refusing, and would have been better off had neither begun.
  - id: agri-subsidised-equilibria
    where: Section 6
    says: With the subsidy, the equilibria are the four corners.
    printed: (0, 0), (0, 1), (1, 0), (1, 1)
    computed: (0, 0), (0, 1), (1, 0), (1, 1) and E4, which is (1/3, 2/3) at S_y = 0.1
    verdict: reproduced-with-changes
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
      stability.yml: sha256:5721402cd3b4
    evidence: computed
    basis: published
    why: >-
      That is so at the subsidy of simulation 5. In general $E_4$ must be added to the list: a small subsidy
      moves it and does not remove it.
  - id: agri-subsidised-stability
    where: Section 6
    says: The determinant and trace at (1, 1) give two conditions for both firms to keep optimising.
    formula:
      model: table_3
      at: {x: 1, y: 1}
      printed:
        det: (pi_e + pi_mj + gamma*pi_m - C_m + d + S_y)*(pi_r + pi_fj + theta*pi_f - C_r + S_y)
        tr: -(pi_e + pi_mj + gamma*pi_m - C_m + d + S_y) - (pi_r + pi_fj + theta*pi_f - C_r + S_y)
        -J_11: pi_e + pi_mj + gamma*pi_m - C_m + d + S_y
        -J_22: pi_r + pi_fj + theta*pi_f - C_r + S_y
    printed: "at x = 1, y = 1: det = (pi_e + pi_mj + gamma*pi_m - C_m + d + S_y)*(pi_r + pi_fj + theta*pi_f - C_r + S_y) (one of 4 statements)"
    computed: the same formula (4 of 4 hold)
    verdict: reproduced
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
    evidence: proved
    basis: published
    why: The determinant, the trace and the two conditions all follow from Table 3.
  - id: agri-cover-costs
    where: Section 6
    says: The firms can evolve to joint optimisation only if the subsidy covers the investment costs of both.
    printed: S_y must be at least 1
    computed: any S_y above 0.2 leads to (1, 1) from every start inside the square
    verdict: not-reproduced
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    why: >-
      We read the investment costs as $C_m$ and $C_r$. Covering them is enough, but not needed: a subsidy has
      only to close the gap between those costs and what the firms gain anyway.
  - id: agri-biogas
    where: Section 6
    says: Three biogas plants in Taiwan cover their costs at the supported price, and not at the ordinary one.
    holds: {rows: published/biogas.csv, that: ordinary_price < cost < supported_price}
    printed: ordinary_price < cost (one of 2 statements)
    computed: true at all 3 points; 2.841 against 3.076 at plant = 1, cost = 3.0758, ordinary_price = 2.8409 (2 of 2 hold)
    verdict: reproduced
    rests_on:
      biogas.csv: sha256:8957cfb8beab
    evidence: computed
    basis: published
    why: The quoted figures bear this out. We checked the arithmetic, not the study that they come from.
  - id: agri-parameter-ranges
    where: Table 1, section 7
    says: The parameters keep to the ranges in Table 1.
    holds:
      model: [simulation_1, simulation_2, simulation_3, simulation_4, simulation_5]
      that: [0 < gamma < 1, 0 < theta < 1, pi_mj < pi_m, pi_fj < pi_f, pi_e < pi_m, pi_r < pi_f]
    printed: "0 < gamma (simulation 1) (one of 40 statements)"
    computed: "0 against 0.1 (40 of 40 hold)"
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
      table-3.yml: sha256:cec9b5c54a11
    evidence: computed
    basis: published
    why: Every simulation meets every range.
  - id: agri-simulation-1
    where: Simulation 1, Figure 8
    says: With low growth for both firms and no subsidy, neither ends up optimising.
    model: simulation_1
    value: {printed: {ends_at: "(0, 0)", kind_00: stable}}
    printed: the end from the assumed start = (0, 0) (one of 2 statements)
    computed: the end from the assumed start = (0, 0) (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: assumed
    why: >-
      It does so from our assumed start and from most others. Joint optimisation is stable with these numbers
      too, which the paper does not mention.
  - id: agri-simulation-2-condition
    where: Simulation 2
    says: The parameters meet the condition of Proposition 2.
    model: simulation_2
    holds: {that: [pi_e + pi_mj + gamma*pi_m - C_m + d < 0, theta*pi_f + S_0 - C_r > 0]}
    printed: pi_e + pi_mj + gamma*pi_m - C_m + d < 0 (one of 2 statements)
    computed: "0.1 against 0 (1 of 2 hold)"
    verdict: inconsistent
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    why: The reprocessor gains a little by joining the recycler, where the proposition needs it to lose.
  - id: agri-simulation-2
    where: Simulation 2, Figure 9
    says: With higher growth for the recycler, only the recycler ends up optimising.
    model: simulation_2
    value: {printed: {ends_at: "(0, 1)", kind_01: stable}}
    printed: the end from the assumed start = (0, 1) (one of 2 statements)
    computed: the end from the assumed start = (1, 1) (0 of 2 hold)
    verdict: not-reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: assumed
    why: >-
      The printed end is a saddle, so no start inside the square ends there. The reprocessors' share dips
      first and recovers slowly, and a short run from a low start can look as if it had settled.
  - id: agri-simulation-2-strategies
    where: Simulation 2
    says: The end point (0, 1) means that neither firm optimises.
    printed: (0, 1) is refuse, refuse
    computed: (0, 1) is refuse, optimise
    verdict: inconsistent
    rests_on:
      outcomes.csv: sha256:49bc3c314e19
    evidence: computed
    basis: published
    why: At (0, 1) the recycler optimises, as section 5.2 says. The words are those of simulation 1.
  - id: agri-simulation-3
    where: Simulation 3, Figure 10
    says: The parameters meet Proposition 3, and only the reprocessor ends up optimising.
    model: simulation_3
    all:
      - value: {printed: {ends_at: "(1, 0)", kind_10: stable}}
      - holds: {that: [gamma*pi_m - C_m + d > 0, pi_r + pi_fj + theta*pi_f - C_r < 0]}
    printed: the end from the assumed start = (1, 0) (one of 4 statements)
    computed: the end from the assumed start = (1, 0) (4 of 4 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: assumed
    why: The condition holds and that corner is the only stable one, so the unpublished start does not matter.
  - id: agri-simulation-4
    where: Simulation 4, Figure 11
    says: The parameters meet Proposition 4, and both firms end up optimising.
    model: simulation_4
    all:
      - value: {printed: {ends_at: "(1, 1)", kind_11: stable}}
      - holds: {that: [pi_e + pi_mj + gamma*pi_m - C_m + d > 0, pi_r + pi_fj + theta*pi_f - C_r > 0]}
    printed: the end from the assumed start = (1, 1) (one of 4 statements)
    computed: the end from the assumed start = (1, 1) (4 of 4 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: assumed
    why: The condition holds and that corner is the only stable one, so the unpublished start does not matter.
  - id: agri-simulation-5
    where: Simulation 5, Figure 12
    says: With a subsidy added to simulation 1, both firms end up optimising.
    model: simulation_5
    value: {printed: {ends_at: "(1, 1)", kind_11: stable}}
    printed: the end from the assumed start = (1, 1) (one of 2 statements)
    computed: the end from the assumed start = (1, 1) (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: assumed
    why: That corner is the only stable one, so the unpublished start does not matter.
  - id: agri-leader-4
    where: Section 7, Figure 11
    says: In simulation 4 the reprocessor takes to optimising more readily than the recycler.
    printed: the reprocessor leads
    computed: 'final rates: reprocessor 1.1, recycler 0.55; first from the assumed start: reprocessor'
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
      outcomes.csv: sha256:49bc3c314e19
    evidence: computed
    basis: assumed
    why: >-
      It closes the last of its gap faster, so it is ahead in the end from any start. This simulation has no
      subsidy, so the lead says nothing about one.
  - id: agri-conclusion-1
    where: Conclusion 1
    says: The firms optimise only once their growth rates $\gamma$ and $\theta$ pass a threshold.
    printed: gamma and theta each have a threshold
    computed: (1, 1) needs gamma > 0.0500 and theta > 0.1333
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    why: >-
      With the other numbers of simulation 1, joint optimisation is stable only above both thresholds. The
      paper does not give their values.
  - id: agri-conclusion-2
    where: Conclusion 2
    says: A subsidy makes the firms more likely to optimise together.
    model: simulation_5
    all:
      - trend: {of: basin_11, rises_with: S_y, over: {S_y: [0, 1]}}
      - trend: {of: basin_11, never_falls_with: S_y, over: {S_y: {from: 0, to: 1, step: 0.05}}}
    printed: the share of starts that reach (1, 1) rises with S_y (one of 2 statements)
    computed: "0.1443 → 1 as S_y goes from 0 to 1 (2 of 2 hold)"
    verdict: reproduced
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    why: The share of starts that end in joint optimisation grows with the subsidy until it takes in all of 
      them.
  - id: agri-conclusion-3
    where: Conclusion 3, Figure 12
    says: Under a given subsidy the reprocessor settles sooner than the recycler, so the subsidy does more for
      it.
    printed: the reprocessor settles first
    computed: 'it does from 45% of starts; final rates 1.1 and 1.1; first from the assumed start: recycler'
    verdict: not-checkable
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
      outcomes.csv: sha256:49bc3c314e19
    evidence: computed
    basis: assumed
    why: >-
      The two approach the end at the same rate, so who is first depends on the start, which is not published.
      From equal shares it is the recycler.
  - id: agri-withdrawal
    where: Abstract, section 8
    says: Once the market has grown, the government can reduce the subsidy and keep the result.
    printed: the subsidy can be reduced later
    computed: from the assumed start, S_y = 1 can stop after t = 1.265
    verdict: reproduced
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: assumed
    why: >-
      None of the paper's simulations reduces the subsidy, but the advice follows from its model: joint
      optimisation is stable without subsidy in simulation 1, so the firms need only be carried into its basin.
