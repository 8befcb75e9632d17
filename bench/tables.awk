# Prints the figures as Markdown, each target with its verdict.
function verdict(row,    value, base) {
  value = figure[row, contender[row, 1]]
  base = baseline[row] == "-" ? 1 : figure[row, baseline[row]]
  if (target[row] == "-") return (baseline[row] != "-" && base + 0 > 0 ? sprintf(" %.2fx", value / base) : "") " | |"
  if (!is_number(value) || !is_number(base)) return " | " target[row] " unchecked |"
  return (baseline[row] == "-" ? "" : sprintf(" %.2fx", value / base)) " | " target[row] \
    (baseline[row] == "-" ? "" : "x") (value / base <= target[row] + 0 ? " met" : " **missed**") " |"
}

function print_table(name, heading, columns, judged,    count, names, row, i, line, started) {
  count = split(columns, names, " ")
  for (row = 1; row <= NR; row++) {
    if (table[row] != name) continue
    if (!started++) {
      line = "|"
      for (i = 0; i <= count + 2 * judged; i++) line = line "---|"
      print "\n| " heading (judged ? " | Ratio | Target |" : " |") "\n" line
    }
    line = "| " title[row] " |"
    if (figure[row, "fastest"] + 0 > 0)
      figure[row, "to-fastest"] = sprintf(" %.2fx", figure[row, "ompmem"] / figure[row, "fastest"])
    for (i = 1; i <= count; i++)
      line = line " " shown(figure[row, names[i] ~ /^[0-9]/ ? contender[row, names[i]] : names[i]]) " |"
    print line (judged ? verdict(row) : "")
  }
}

END {
  print_table("peers", "Workload | ompmem | mimalloc | tcmalloc | jemalloc | glibc | libgomp | libgomp 16 | UMF disjoint | UMF scalable | mmap+mlock | To the fastest malloc",
    "ompmem mimalloc tcmalloc jemalloc glibc libgomp libgomp16 umf-disjoint umf-scalable mlock to-fastest", 1)
  print_table("calls", "Call (ns) | ompmem | mimalloc | tcmalloc | jemalloc", "1 2 3 4", 1)
  print_table("variants", "Variant | Figure | Baseline", "1 2", 1)
  print_table("live", "Live blocks | ompmem (ns) | Fastest peer (ns)", "1 fastest", 0)
  print_table("threads", "Threads | ompmem (ns) | Fastest peer (ns)", "1 fastest", 0)
  print_table("allocators", "Allocators | Memory (KiB)", "1", 0)
}
