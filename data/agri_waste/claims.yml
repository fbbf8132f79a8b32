format: 1
models:
  table_2: published/table-2.yml
  table_3: published/table-3.yml
  # A claim with `over: all` frees a simulation's values, and seeks a counterexample near them.
  # C_g is not printed. It cancels from the dynamics, so any value does.
  simulation_1: {file: published/table-2.yml, rows: published/simulations.csv, row: 1, with: {C_g: 0.1}}
  simulation_2: {file: published/table-2.yml, rows: published/simulations.csv, row: 2, with: {C_g: 0.1}}
  simulation_3: {file: published/table-2.yml, rows: published/simulations.csv, row: 3, with: {C_g: 0.1}}
  simulation_4: {file: published/table-2.yml, rows: published/simulations.csv, row: 4, with: {C_g: 0.1}}
  simulation_5: {file: published/table-3.yml, rows: published/simulations.csv, row: 5, with: {C_g: 0.1}}
# Profits, costs, rates and subsidies are positive. No proof needs the further limits of Table 1.
suppose: [positive]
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
  # Ours: the first cell of Table 2, where both optimise.
  both_1: (1 + gamma)*pi_m - C_m - C_g + d + pi_e
  both_2: (1 + theta)*pi_f - C_r - C_g + S_0 + pi_r
names:
  both_1: the reprocessor's payoff at (1, 1)
  both_2: the recycler's payoff at (1, 1)
  interior_x: the x of E₄
  interior_y: the y of E₄
  reprocessor_optimises: the reprocessor's stated strategy
  recycler_optimises: the recycler's stated strategy
  part: paragraph
  ordinary_price: the ordinary price
  supported_price: the supported price
  table_2: Table 2
  table_3: Table 3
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
causes:
  - id: agri-standing-subsidy
    title: One cell of each payoff table leaves out the fixed subsidy $S_0$.
    changes_conclusion: null
    effect: >-
      The equations follow the tables, so $S_0$ acts as a reward for optimising. With it in every cell the
      thresholds move, and so does the answer to who settles first, in favour of conclusion 3.
    demonstration: >-
      In Tables 2 and 3, the recycler's payoff when neither optimises is $\pi_f - C_g$. Its other three
      payoffs all contain $S_0$.
    question: Is $S_0$ meant to be withheld when neither firm optimises?
  - id: agri-lasting
    title: The advice to reduce the subsidy later needs a condition.
    changes_conclusion: null
    effect: >-
      It holds where each firm gains by joining the other without subsidy, as in the market that the paper
      subsidises. In another of its markets, cooperation needs the same support for ever.
    demonstration: >-
      With the numbers of simulation 3, $\pi_r + \pi_{fj} + \theta\pi_f - C_r < 0$. So the recycler leaves
      once the subsidy falls short of that gap, however large the market has grown.
    question: Is the advice meant for markets that meet Proposition 4 without the subsidy?
  - id: agri-second-simulation
    title: Simulation 2 does not meet the proposition that it illustrates.
    changes_conclusion: false
    effect: >-
      With the printed numbers both firms end up optimising, not the recycler alone. Proposition 2 itself is
      true.
    demonstration: >-
      The proposition needs $\pi_e + \pi_{mj} + \gamma\pi_m - C_m + d < 0$. The printed numbers give $0.4 +
      0.2 + 0.2 - 1 + 0.3 = 0.1$.
    question: >-
      Is $\pi_e$ or $\pi_{mj}$ misprinted? With their sum below 0.5 in simulations 1, 2, 3 and 5, all five
      printed ends follow from every start. If not, which start and length of run produced Figure 9?
  - id: agri-other-corners
    title: Section 5.2 says more than the propositions imply.
    changes_conclusion: false
    effect: >-
      Three diagrams' labels for the corners that are not stable, and the remark that cooperation is best for
      both, need a swap or one more condition. Every stable corner is right.
    demonstration: >-
      Simulation 1 meets Proposition 4, under which (0, 0) is called unstable, and is rightly reported to end
      at (0, 0). Under Propositions 2 and 3, one firm is content at (1, 1) if a partner helps, which makes it
      a saddle.
    question: >-
      Does Figure 7 assume that each firm gains by optimising alone? Should (1, 1) be a saddle in Figures 5
      and 6?
  - id: agri-section-6-words
    title: Two sentences and a list in section 6 differ from its equations.
    changes_conclusion: false
    effect: >-
      Its inequalities are right. The two requirements drawn from them hold if read net of gains, and the list
      of equilibria leaves out the mixed one.
    demonstration: >-
      In simulation 5, a subsidy of 0.25 brings every start inside the square to (1, 1), although each firm's
      investment costs 1.
    question: Are the costs that a subsidy must cover meant net of what the firm gains?
  - id: agri-brackets
    title: Two Jacobians lack a pair of brackets, in the text we had.
    changes_conclusion: false
    effect: Everything that follows uses the right form, so they may have been lost in extraction.
    demonstration: The diagonals of (10) and (12) read $1 - 2x[\dots]$ for $(1 - 2x)[\dots]$.
  - id: agri-strategy-names
    title: One pair of strategies is misnamed.
    changes_conclusion: false
    effect: Section 5.2 names the same point correctly.
    demonstration: Simulation 2 describes (0, 1) as neither firm optimising.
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
    computed: as printed, the model gives (2*x - 1)*(C_m - d - gamma*pi_m - y*(pi_e + pi_mj)), which is -0.5252 where the printed formula is -0.7188 (2 of 4 hold); after the change, the same formula (4 of 4 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
    evidence: proved
    basis: published
    cause: agri-brackets
    why: >-
      The diagonal reads $1 - 2x[\dots]$ where the derivative is $(1 - 2x)[\dots]$. The brackets may have been
      lost from the text we had: the propositions use the right form.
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
    computed: as printed, the model gives (2*x - 1)*(C_m - S_y - d - gamma*pi_m - y*(pi_e + pi_mj)), which is 0.04423 where the printed formula is -1.167 (2 of 4 hold); after the change, the same formula (4 of 4 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
    evidence: proved
    basis: published
    cause: agri-brackets
    why: >-
      The diagonal lacks the same brackets as in (10), and here too they may have been lost from the text we
      had. The determinant and trace that follow use the right form.
  - id: agri-fixed-subsidy
    where: Assumption 7, Tables 1 to 3
    says: The recycler's standing subsidy $S_0$ is a fixed payment for treating waste that cannot be recycled.
    model: [table_2, table_3]
    formula: {at: {x: 0}, printed: {U_2n: pi_f - C_g + S_0}}
    contradicts: agri-equations-5-7
    printed: "at x = 0: U_2n (Table 2) = pi_f - C_g + S_0 (one of 2 statements)"
    computed: the model gives pi_f - C_g, which is 0.14 where the printed formula is 0.81 (0 of 2 hold)
    verdict: inconsistent
    rests_on:
      table-2.yml: sha256:721eed939237
      table-3.yml: sha256:cec9b5c54a11
    evidence: proved
    basis: published
    cause: agri-standing-subsidy
    why: >-
      A fixed payment would give the recycler $\pi_f - C_g + S_0$ when neither firm optimises. Both tables leave
      $S_0$ out of that one cell, so it acts as a reward for optimising. The equations follow the tables, and so
      do we. With $S_0$ in every cell it would drop out of the dynamics.
  - id: agri-equilibria
    where: Section 5.1
    says: The system rests at the four corners and at one mixed point, $E_4$.
    all:
      - formula: {model: table_2, at: {x: 0}, printed: {F_x: 0}}
      - formula: {model: table_2, at: {x: 1}, printed: {F_x: 0}}
      - formula: {model: table_2, at: {y: 0}, printed: {F_y: 0}}
      - formula: {model: table_2, at: {y: 1}, printed: {F_y: 0}}
      - formula:
          model: table_2
          printed:
            interior_x: (C_r - theta*pi_f - S_0)/(pi_r - S_0 + pi_fj)
            interior_y: (C_m - gamma*pi_m - d)/(pi_e + pi_mj)
      - over: all
        holds:
          model: simulation_1
          over: &inside {x: {above: 0, below: 1}, y: {above: 0, below: 1}}
          if: S_0 != pi_r + pi_fj
          that: [x = interior_x, y = interior_y]
          iff: [F_x = 0, F_y = 0]
    printed: "at x = 0: F_x = 0 (one of 8 statements)"
    computed: the same formula (8 of 8 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    why: >-
      Both rates vanish at each corner, and inside the square only at $E_4$, which is a state of the game only
      when it lies there. If a firm's gain is exactly zero, a whole edge rests too.
  - id: agri-proposition-1
    where: Proposition 1
    says: If neither firm gains from optimising alone, the system is stable where neither optimises.
    model: simulation_1
    over: all
    holds:
      that: kind_00 = stable
      iff: &proposition_1 [gamma*pi_m - C_m + d < 0, theta*pi_f + S_0 - C_r < 0]
    printed: the kind of (0, 0) = stable, if gamma*pi_m - C_m + d < 0 and theta*pi_f + S_0 - C_r < 0 (one of 2 statements)
    computed: true wherever the conditions hold (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    why: >-
      It holds for all values, and so does its converse. That is local stability: it does not make (0, 0) the
      only place to end.
  - id: agri-proposition-2
    where: Proposition 2
    says: If the recycler gains alone and the reprocessor loses by joining, the system is stable at (0, 1).
    model: simulation_2
    over: all
    holds:
      that: kind_01 = stable
      iff: &proposition_2 [pi_e + pi_mj + gamma*pi_m - C_m + d < 0, theta*pi_f + S_0 - C_r > 0]
    printed: the kind of (0, 1) = stable, if pi_e + pi_mj + gamma*pi_m - C_m + d < 0 and theta*pi_f + S_0 - C_r > 0 (one of 2 statements)
    computed: true wherever the conditions hold (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    why: >-
      It holds for all values, and so does its converse.
  - id: agri-proposition-3
    where: Proposition 3
    says: If the reprocessor gains alone and the recycler loses by joining, the system is stable at (1, 0).
    model: simulation_3
    over: all
    holds:
      that: kind_10 = stable
      iff: &proposition_3 [gamma*pi_m - C_m + d > 0, pi_r + pi_fj + theta*pi_f - C_r < 0]
    printed: the kind of (1, 0) = stable, if gamma*pi_m - C_m + d > 0 and pi_r + pi_fj + theta*pi_f - C_r < 0 (one of 2 statements)
    computed: true wherever the conditions hold (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    why: >-
      It holds for all values, and so does its converse.
  - id: agri-proposition-4
    where: Proposition 4
    says: If each firm gains by joining the other, the system is stable where both optimise.
    model: simulation_4
    over: all
    holds:
      that: kind_11 = stable
      iff: &proposition_4 [pi_e + pi_mj + gamma*pi_m - C_m + d > 0, pi_r + pi_fj + theta*pi_f - C_r > 0]
    printed: the kind of (1, 1) = stable, if pi_e + pi_mj + gamma*pi_m - C_m + d > 0 and pi_r + pi_fj + theta*pi_f - C_r > 0 (one of 2 statements)
    computed: true wherever the conditions hold (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    why: >-
      It holds for all values, and so does its converse. Its inequalities can hold together with those of
      Proposition 1, and then the start decides.
  - id: agri-labels-2
    where: Section 5.2 (2), Figure 5
    says: Under Proposition 2, (0, 0) and (1, 0) are saddles and (1, 1) is the unstable corner.
    model: simulation_2
    all:
      - value: {with: {gamma: 0.02}, printed: {kind_10: saddle, kind_11: unstable}}  # one market that meets the proposition
      - holds: {over: all, if: *proposition_2, that: [kind_00 = saddle, kind_10 = saddle, kind_11 = unstable]}
    repair:
      over: all
      change: (1, 0) and (1, 1) swap labels, and the recycler still gains when it has a partner
      holds:
        if: [pi_e + pi_mj + gamma*pi_m - C_m + d < 0, theta*pi_f + S_0 - C_r > 0, pi_r + pi_fj + theta*pi_f - C_r > 0]
        that: [kind_00 = saddle, kind_10 = unstable, kind_11 = saddle]
    printed: the kind of (1, 0) = saddle (one of 5 statements)
    computed: as printed, the kind of (1, 0) = unstable (1 of 5 hold); after the change, true wherever the conditions hold (3 of 3 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    cause: agri-other-corners
    why: >-
      The printed labels need a recycler who gains less with a partner than alone, which is so in no
      simulation. Otherwise (1, 0) and (1, 1) change places. The stable corner is unaffected.
  - id: agri-labels-3
    where: Section 5.2 (3), Figure 6
    says: Under Proposition 3, (0, 0) and (0, 1) are saddles and (1, 1) is the unstable corner.
    model: simulation_3
    all:
      - value: {printed: {kind_01: saddle, kind_11: unstable}}  # one market that meets the proposition
      - holds: {over: all, if: *proposition_3, that: [kind_00 = saddle, kind_01 = saddle, kind_11 = unstable]}
    repair:
      over: all
      change: (0, 1) and (1, 1) swap labels, and the recycler also loses by optimising alone
      holds:
        if: [gamma*pi_m - C_m + d > 0, pi_r + pi_fj + theta*pi_f - C_r < 0, theta*pi_f + S_0 - C_r < 0]
        that: [kind_00 = saddle, kind_01 = unstable, kind_11 = saddle]
    printed: the kind of (0, 1) = saddle (one of 5 statements)
    computed: as printed, the kind of (0, 1) = unstable (0 of 5 hold); after the change, true wherever the conditions hold (3 of 3 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    cause: agri-other-corners
    why: >-
      The printed labels need a reprocessor who gains less with a partner than alone, which positive
      $\pi_e$ and $\pi_{mj}$ rule out. In simulation 3, (0, 1) and (1, 1) change places. The stable corner is unaffected.
  - id: agri-labels-4
    where: Section 5.2 (4), Figure 7
    says: Under Proposition 4, (0, 1) and (1, 0) are saddles and (0, 0) is unstable.
    model: simulation_1
    all:
      - value: {printed: {kind_00: unstable}}  # one market that meets the proposition
      - holds: {over: all, if: *proposition_4, that: [kind_01 = saddle, kind_10 = saddle, kind_00 = unstable]}
    repair:
      over: all
      change: each firm must also gain by optimising alone
      holds:
        if:
          - pi_e + pi_mj + gamma*pi_m - C_m + d > 0
          - pi_r + pi_fj + theta*pi_f - C_r > 0
          - gamma*pi_m - C_m + d > 0
          - theta*pi_f + S_0 - C_r > 0
        that: [kind_01 = saddle, kind_10 = saddle, kind_00 = unstable]
    printed: the kind of (0, 0) = unstable (one of 4 statements)
    computed: as printed, the kind of (0, 0) = stable (0 of 4 hold); after the change, true wherever the conditions hold (3 of 3 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    cause: agri-other-corners
    why: >-
      The labels are right if each firm also gains from optimising alone, as in simulation 4. Proposition 4 is
      not enough: simulation 1 meets it too, and there (0, 0) is stable. The stable corner (1, 1) is
      unaffected.
  - id: agri-best-for-both
    where: Section 5.2, last paragraph
    says: Each firm earns most, and the two together earn most, when both optimise.
    model: simulation_1
    over: all
    holds:
      over: &square {x: {from: 0, to: 1}, y: {from: 0, to: 1}}
      if: [x + y < 2, pi_e + pi_mj + gamma*pi_m - C_m + d > 0, pi_r + pi_fj + theta*pi_f - C_r > 0]
      that: [U_1 < both_1, U_2 < both_2]
    repair:
      change: each firm must also gain by optimising alone
      all:
        - holds:
            over: *square
            if:
              - x + y < 2
              - pi_e + pi_mj + gamma*pi_m - C_m + d > 0
              - pi_r + pi_fj + theta*pi_f - C_r > 0
              - gamma*pi_m - C_m + d > 0
              - theta*pi_f + S_0 - C_r > 0
            that: [U_1 < both_1, U_2 < both_2]
        - formula: {at: {x: 1, y: 1}, printed: {U_1: both_1, U_2: both_2}}
    printed: U_1 < the reprocessor's payoff at (1, 1), if x + y < 2 and pi_e + pi_mj + gamma*pi_m - C_m + d > 0 and pi_r + pi_fj + theta*pi_f - C_r > 0 (one of 2 statements)
    computed: "as printed, false: the left side is 1.9 and the right 1.8 at x = 0, y = 0, C_m = 1, C_r = 1, S_0 = 0.5, d = 0.3, gamma = 0.1, pi_e = 0.4, pi_f = 1.5, pi_fj = 0.3, pi_m = 2, pi_mj = 0.2, pi_r = 0.5, theta = 0.2 (0 of 2 hold); after the change, true wherever the conditions hold (4 of 4 hold)"
    verdict: reproduced-with-changes
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    cause: agri-other-corners
    why: >-
      This is so if each also gains from optimising alone. Proposition 4 is not enough: a firm may join only
      to avoid the loss from refusing. In simulation 1 the reprocessor earns 0.1 less at (1, 1) than if
      neither had begun.
  - id: agri-subsidised-equilibria
    where: Section 6
    says: With the subsidy, the equilibria are the four corners.
    model: simulation_5
    holds:
      over: {S_y: {above: 0}, x: {above: 0, below: 1}, y: {above: 0, below: 1}}
      if: x*y > 0
      that: abs(F_x) + abs(F_y) > 0
    repair:
      change: the mixed point E_4 of section 5.1 joins the list
      over: all
      holds:
        over: *inside
        if: S_0 != pi_r + pi_fj
        that: [x = interior_x, y = interior_y]
        iff: [F_x = 0, F_y = 0]
    printed: abs(F_x) + abs(F_y) > 0, if x*y > 0
    computed: "as printed, false: it is 0 at S_y = 0.05, x = 0.5, y = 0.75; after the change, true wherever the conditions hold (2 of 2 hold)"
    verdict: reproduced-with-changes
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    cause: agri-section-6-words
    why: >-
      With only four equilibria, nothing could rest inside the square. That is so at the subsidy of simulation
      5. In general $E_4$ must be added to the list: a small subsidy moves it and does not remove it.
  - id: agri-subsidised-stability
    where: Section 6
    says: The determinant and trace at (1, 1) give two conditions for both firms to keep optimising.
    all:
      - formula:
          model: table_3
          at: {x: 1, y: 1}
          printed:
            det: (pi_e + pi_mj + gamma*pi_m - C_m + d + S_y)*(pi_r + pi_fj + theta*pi_f - C_r + S_y)
            tr: -(pi_e + pi_mj + gamma*pi_m - C_m + d + S_y) - (pi_r + pi_fj + theta*pi_f - C_r + S_y)
      - holds:
          model: simulation_5
          over: all
          that: kind_11 = stable
          iff: [pi_e + pi_mj + gamma*pi_m - C_m + d + S_y > 0, pi_r + pi_fj + theta*pi_f - C_r + S_y > 0]
    printed: "at x = 1, y = 1: det = (pi_e + pi_mj + gamma*pi_m - C_m + d + S_y)*(pi_r + pi_fj + theta*pi_f - C_r + S_y) (one of 4 statements)"
    computed: the same formula (4 of 4 hold)
    verdict: reproduced
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    why: >-
      The determinant and the trace follow from Table 3, and (1, 1) is stable exactly where both conditions
      hold.
  - id: agri-cover-costs
    where: Section 6
    says: >-
      For both firms to evolve to optimising, the subsidies "should cover the investment costs of both
      parties".
    holds: {model: simulation_5, over: {S_y: [0.25, 0.5, 1]}, if: basin_11 > 0.999, that: [S_y >= C_m, S_y >= C_r]}
    repair:
      formula:
        model: table_3
        at: {x: 1, y: 1}
        printed:
          J_11: C_m - (gamma*pi_m + d + pi_e + pi_mj) - S_y
          J_22: C_r - (theta*pi_f + pi_r + pi_fj) - S_y
      change: each cost is read net of what the firm gains by joining the other
    printed: S_y >= C_m, if the share of starts that reach (1, 1) > 0.999 (one of 2 statements)
    computed: as printed, false at 2 of 3 points; the left side is 0.25 and the right 1 at S_y = 0.25 (0 of 2 hold); after the change, the same formula (2 of 2 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    cause: agri-section-6-words
    why: >-
      Covering $C_m$ and $C_r$ in full is enough, but not needed. The sentence follows two inequalities that
      subtract each firm's gains. Read that way it is exact: (1, 1) is stable when the subsidy exceeds both
      net costs.
  - id: agri-exceed-benefits
    where: Section 6
    says: >-
      The subsidies also "must be higher than the benefits gained by one side" from optimising while the other
      does not.
    holds:
      model: simulation_5
      over: {S_y: [0.25, 0.5, 1]}
      if: basin_11 > 0.999
      that: [S_y > gamma*pi_m + d, S_y > theta*pi_f]
    repair:
      formula:
        model: table_3
        at: {x: 1, y: 1}
        printed:
          J_11: (pi_m - pi_mj) - ((1 + gamma)*pi_m - C_m + d + pi_e) - S_y
          J_22: (pi_f - pi_fj) - ((1 + theta)*pi_f - C_r + pi_r) - S_y
      change: the benefit is read as what a firm gains by refusing while the other optimises
    printed: S_y > gamma*pi_m + d, if the share of starts that reach (1, 1) > 0.999 (one of 2 statements)
    computed: as printed, false at 2 of 3 points; the left side is 0.25 and the right 0.5 at S_y = 0.25 (0 of 2 hold); after the change, the same formula (2 of 2 hold)
    verdict: reproduced-with-changes
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    cause: agri-section-6-words
    why: >-
      A subsidy need not exceed what a firm earns by optimising alone, since larger earnings make it less
      necessary. It must exceed what a firm gains by standing aside, and that is what the inequalities before
      this sentence say.
  - id: agri-biogas
    where: Section 6
    says: Three biogas plants in Taiwan cover their costs at the supported price, and not at the ordinary one.
    holds: {rows: published/biogas.csv, that: ordinary_price < cost < supported_price}
    printed: the ordinary price < cost (one of 2 statements)
    computed: true at every listed value; the ordinary price is 2.841 and cost is 3.076 at plant = 1 (2 of 2 hold)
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
    computed: gamma is 0.1 (40 of 40 hold)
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
    says: With low growth for both firms and no subsidy, the market can come to rest with neither optimising.
    model: simulation_1
    value: {printed: {kind_00: stable}}
    printed: the kind of (0, 0) = stable
    computed: the kind of (0, 0) = stable
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    why: >-
      That corner is stable, and most starts lead to it. We test only this, since the start is not in the text
      we had. Joint optimisation is stable with these numbers too.
  - id: agri-simulation-2-condition
    where: Simulation 2
    says: The parameters meet the condition of Proposition 2.
    model: simulation_2
    holds: {that: [pi_e + pi_mj + gamma*pi_m - C_m + d < 0, theta*pi_f + S_0 - C_r > 0]}
    printed: pi_e + pi_mj + gamma*pi_m - C_m + d < 0 (one of 2 statements)
    computed: it is 0.1 (1 of 2 hold)
    verdict: inconsistent
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    cause: agri-second-simulation
    why: The reprocessor gains a little by joining the recycler, where the proposition needs it to lose.
  - id: agri-simulation-2
    where: Simulation 2, Figure 9
    says: With higher growth for the recycler, only the recycler ends up optimising.
    model: simulation_2
    value: {printed: {kind_01: stable}}
    printed: the kind of (0, 1) = stable
    computed: the kind of (0, 1) = saddle
    verdict: not-reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    cause: agri-second-simulation
    why: >-
      The printed end is a saddle, so no start inside the square ends there. One misprint would explain it:
      with $\pi_e + \pi_{mj}$ below 0.5 in place of 0.6, the printed end follows from every start.
  - id: agri-simulation-2-strategies
    where: Simulation 2
    says: The end point (0, 1) means that neither firm optimises.
    holds: {rows: published/outcomes.csv, that: &named [reprocessor_optimises = x, recycler_optimises = y]}
    repair:
      change: the words are those that section 5.2 (2) has for the same point
      holds: {rows: published/strategies.csv, that: *named}
    printed: the recycler's stated strategy = y (one of 2 statements)
    computed: "as printed, false: the recycler's stated strategy is 0 and y is 1 at simulation = 2 (1 of 2 hold); after the change, true at every listed value; the reprocessor's stated strategy is 0 and x is 0 at paragraph = 2 (2 of 2 hold)"
    verdict: reproduced-with-changes
    rests_on:
      outcomes.csv: sha256:8e522ee7efb3
      strategies.csv: sha256:20415dcd378e
    evidence: computed
    basis: published
    cause: agri-strategy-names
    why: >-
      We write 1 for "optimise" and 0 for "do not". At (0, 1) the recycler optimises, as section 5.2 says. The
      printed words are those of simulation 1.
  - id: agri-simulation-3
    where: Simulation 3, Figure 10
    says: The parameters meet Proposition 3, and only the reprocessor ends up optimising.
    model: simulation_3
    all:
      - value: {printed: {kind_10: stable}}
      - holds: {that: [gamma*pi_m - C_m + d > 0, pi_r + pi_fj + theta*pi_f - C_r < 0]}
    printed: the kind of (1, 0) = stable (one of 3 statements)
    computed: the kind of (1, 0) = stable (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    why: >-
      The condition holds and that corner is the only stable one. So the start, which is not in the text we
      had, does not matter.
  - id: agri-simulation-4
    where: Simulation 4, Figure 11
    says: The parameters meet Proposition 4, and both firms end up optimising.
    model: simulation_4
    all:
      - value: {printed: {kind_11: stable}}
      - holds: {that: [pi_e + pi_mj + gamma*pi_m - C_m + d > 0, pi_r + pi_fj + theta*pi_f - C_r > 0]}
    printed: the kind of (1, 1) = stable (one of 3 statements)
    computed: the kind of (1, 1) = stable (3 of 3 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    why: >-
      The condition holds and that corner is the only stable one. So the start, which is not in the text we
      had, does not matter.
  - id: agri-simulation-5
    where: Simulation 5, Figure 12
    says: With a subsidy added to simulation 1, both firms end up optimising.
    model: simulation_5
    value: {printed: {kind_11: stable}}
    printed: the kind of (1, 1) = stable
    computed: the kind of (1, 1) = stable
    verdict: reproduced
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    why: That corner is the only stable one. So the start, which is not in the text we had, does not matter.
  - id: agri-conclusion-1
    where: Conclusion 1
    says: The firms optimise only once their growth rates $\gamma$ and $\theta$ pass a threshold.
    model: simulation_1
    all:
      - holds:
          over: all
          that: kind_11 = stable
          iff: [gamma > (C_m - d - pi_e - pi_mj)/pi_m, theta > (C_r - pi_r - pi_fj)/pi_f]
      # With the other numbers of simulation 1, neither threshold is met without growth.
      - holds: {over: {theta: {above: 0, below: 1}}, with: {gamma: 0}, that: kind_11 != stable}
      - holds: {over: {gamma: {above: 0, below: 1}}, with: {theta: 0}, that: kind_11 != stable}
    printed: the kind of (1, 1) = stable, if gamma > (C_m - d - pi_e - pi_mj)/pi_m and theta > (C_r - pi_r - pi_fj)/pi_f (one of 4 statements)
    computed: true wherever the conditions hold (4 of 4 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
    evidence: proved
    basis: published
    why: >-
      The paper does not give the thresholds. These are ours, and joint optimisation is stable exactly above
      both. With the other numbers of simulation 1 they are 0.05 and 0.133.
  - id: agri-conclusion-2
    where: Conclusion 2
    says: A subsidy makes the firms more likely to optimise together.
    all:
      - holds: {of: basin_11, that: simulation_1 < simulation_5}
      - trend: {model: simulation_5, of: basin_11, never_falls_with: S_y, over: {S_y: {from: 0.05, to: 1, step: 0.05}}}
    printed: "the share of starts that reach (1, 1): simulation 1 < simulation 5 (one of 2 statements)"
    computed: the left side is 0.1443 and the right 1 (2 of 2 hold)
    verdict: reproduced
    rests_on:
      table-2.yml: sha256:721eed939237
      simulations.csv: sha256:e424b84129b7
      table-3.yml: sha256:cec9b5c54a11
    evidence: computed
    basis: published
    why: The share of starts that end in joint optimisation grows with the subsidy until it takes in all of 
      them.
  - id: agri-conclusion-3
    where: Conclusion 3, section 7, Figures 11 and 12
    says: Under a given subsidy the reprocessor settles sooner than the recycler, so the subsidy does more for
      it.
    printed: the reprocessor settles first
    computed: in simulation 5 it does from 45% of starts, with final rates 1.1 and 1.1; in simulation 4 the final rates are 1.1 and 0.55
    verdict: not-checkable
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
      table-2.yml: sha256:721eed939237
    evidence: computed
    basis: assumed
    why: >-
      Under the subsidy the two approach the end at the same rate, so who is first depends on the start. That
      is not in the text we had, though Figure 12 may show it. In simulation 4, which section 7 also cites,
      the reprocessor does finish faster, but no $S_y$ is paid there.
  - id: agri-withdrawal
    where: Abstract, section 8
    says: Once the market has grown, the government can reduce the subsidy and keep the result.
    printed: a grown market needs less subsidy
    computed: as printed, simulation 1 takes 0.2 to start and 0 to keep, and simulation 3 takes 0.05 to start and 0.05 to keep; after the change, simulation 1 takes 0.2 to start and 0 to keep
    verdict: reproduced-with-changes
    rests_on:
      table-3.yml: sha256:cec9b5c54a11
      simulations.csv: sha256:e424b84129b7
    evidence: computed
    basis: published
    cause: agri-lasting
    why: >-
      The paper says to reduce the subsidy, not to end it, so we ask only that keeping cooperation take less
      than starting it from anywhere. That is so in simulation 1, the market that the paper subsidises, where
      the subsidy can even stop. In simulation 3 the two amounts are equal.
