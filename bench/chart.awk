# Draws the figures as SVG: time beside the baseline above, and the three curves below.
function text(x, y, anchor, words, style) {
  printf "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\"%s>%s</text>\n", x, y, anchor, style, words
}

function bar(y, width, colour, label) {
  printf "<rect x=\"300\" y=\"%d\" width=\"%.1f\" height=\"13\" fill=\"%s\"/>\n", y, width, colour
  text(306 + width, y + 11, "start", label)
}

# The rows of a table are evenly spaced along x; y starts at zero.
function curve(name, left, top, heading,    row, count, rows, most, series, i, x, y, points) {
  for (row = 1; row <= NR; row++) {
    if (table[row] != name) continue
    rows[++count] = row
    for (series = 1; series <= 2; series++)
      if (figure[row, SERIES[series]] + 0 > most) most = figure[row, SERIES[series]] + 0
  }
  if (count < 2) return
  text(left + 100, top, "middle", heading, BOLD)
  printf "<path d=\"M%d %dv110h200\" fill=\"none\" stroke=\"#999\"/>\n", left, top + 14
  text(left - 4, top + 22, "end", shown(most))
  text(left - 4, top + 126, "end", 0)
  for (series = 2; series >= 1; series--) {
    points = ""
    for (i = 1; i <= count; i++) {
      x = left + 200 * (i - 1) / (count - 1)
      y = figure[rows[i], SERIES[series]]
      if (is_number(y)) points = points sprintf("%.0f,%.0f ", x, top + 124 - 106 * y / most)
      if (series == 1) text(x, top + 140, "middle", title[rows[i]], " font-size=\"11\"")
    }
    printf "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2.5\"/>\n", points, series == 1 ? OURS : THEIRS
  }
}

END {
  SERIES[1] = "ompmem"; SERIES[2] = "fastest"
  OURS = "#1769aa"; THEIRS = "#b0b7bf"; BOLD = " font-weight=\"bold\""
  for (row = 1; row <= NR; row++) bars += table[row] == "peers" && baseline[row] != "-"
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"860\" height=\"%d\" font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\">\n", 230 + 36 * bars
  print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
  text(430, 22, "middle", "Pinned omp_alloc (blue) beside its baseline (grey); shorter is better", BOLD)
  y = 38
  for (row = 1; row <= NR; row++) {
    if (table[row] != "peers" || baseline[row] == "-") continue
    ours = figure[row, "ompmem"]; theirs = figure[row, baseline[row] == "mlock" ? "mlock" : "fastest"]
    longest = ours + 0 > theirs + 0 ? ours : theirs
    text(292, y + 18, "end", title[row])
    bar(y, 360 * ours / longest, OURS, shown(ours))
    bar(y + 14, 360 * theirs / longest, THEIRS, shown(theirs) (baseline[row] == "mlock" ? ", mmap+mlock" : ", fastest malloc"))
    y += 36
  }
  curve("live", 55, y + 30, "ns by live blocks")
  curve("threads", 340, y + 30, "ns by threads")
  curve("allocators", 625, y + 30, "KiB by allocators")
  print "</svg>"
}
