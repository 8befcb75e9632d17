# What this suite's files share, beyond lib/report.exp.

namespace eval report {

# FILE:LINE of the line that ends in a comment with that name.
proc site {source name} {
    variable suite
    return $source:[expr {[lsearch -regexp [split [read_file $suite/$source] \n] "(//|!) $name\$"] + 1}]
}

# What jq makes of the JSON of a report.
proc query {filter args} {
    variable work
    exec jq -c $filter [write_bytes $work/query-[pid].json [text_of --json {*}$args]]
}

}
