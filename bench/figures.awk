# Reads the output of compare. The other two scripts draw on what this one stores.
BEGIN { FS = "\t" }
{
  table[NR] = $1; baseline[NR] = $4; target[NR] = $5; title[NR] = $6
  count = split($3, pairs, " ")
  for (i = 1; i <= count; i++) {
    split(pairs[i], pair, "=")
    figure[NR, pair[1]] = pair[2]
    contender[NR, i] = pair[1]
    is_peer = pair[1] ~ /^(mi|tc|je)malloc$/ && is_number(pair[2])
    if (is_peer && (!((NR, "fastest") in figure) || pair[2] + 0 < figure[NR, "fastest"] + 0))
      figure[NR, "fastest"] = pair[2]
  }
}

function is_number(value) { return value ~ /^[0-9]/ }

function shown(value) {
  if (!is_number(value)) return value
  return sprintf(value >= 100 ? "%.0f" : value >= 3 ? "%.1f" : "%.2f", value)
}
