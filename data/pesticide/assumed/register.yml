# The rule that draws a synthetic register. The text we had gives no records.
format: 1
farmers_per_area: 2   # few enough to read every row
dealers: 3
bought: [20, 60]      # packages that a farmer buys in a season, drawn evenly
most_lost: 0.3        # a farmer loses this share times the cube of a draw from 0 to 1: most lose little
# Two planted faults, to show the checks. The last farmer hands in this many more than they bought,
# and the first dealer registers this many fewer than it sold.
planted: 10
