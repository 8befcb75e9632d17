# Builds and runs libgomp's tests in each way, and compares ompmem's results with stock libgomp's.
# A test is a dictionary from dg::read_test, with its `name` and its build `directory`.

namespace eval ways {

variable scripts [file dirname [file normalize [info script]]]

# The command is built where its libraries are installed.
proc with_ompmem {} {
    expr {[file exists $::env(TEST_LIBDIR)/../bin/ompmem] ? "preloaded unified" : "preloaded"}
}

# Waits for a command. Returns how it ended (0, a status or a signal's name) and its output.
proc finish {channel} {
    fconfigure $channel -translation binary
    set output ""
    while {[gets $channel line] >= 0} {
        append output $line\n
        # A STOP in a simulated kernel calls exit, which waits for that kernel for ever.
        if {[regexp {^(ERROR STOP|STOP [1-9])} $line]} {exec kill [pid $channel]}
    }
    if {![catch {close $channel} - details]} {return [list 0 $output]}
    list [lindex [dict get $details -errorcode] 2] $output
}

proc start_build {test} {
    variable scripts
    dict with test {}
    open "|[list $scripts/build-test $directory {*}$sources {*}$flags] 2>@1"
}

proc run {test way args} {
    variable scripts
    dict with test {}
    finish [open "|[list $scripts/run-test $directory $way {*}$environment {*}$args] 2>@1"]
}

# Returns what is wrong with a run's outcome, and then its last output; or nothing.
proc fault {test outcome {may_complain 1}} {
    lassign $outcome status output
    if {$status in {124 SIGKILL}} {
        set fault "it ran out of time"
    } elseif {($status ne "0") != [dict get $test should_fail]} {
        set fault "it ended with $status"
    } elseif {![regexp -- [dict get $test output] $output]} {
        set fault "its output does not match"
    } elseif {!$may_complain && [regexp -line {^ompmem:} $output]} {
        set fault "ompmem has a message for a correct program"
    } else {
        return
    }
    join [list $fault {*}[lrange [split [string trim $output] \n] end-19 end]] "\n    "
}

# Records a test's results, and returns whether it passes on stock. The differences say, by name
# and way, which must fail and how.
proc compare {test build differences} {
    set name [dict get $test name]
    lassign [finish $build] status output
    if {$status ne "0"} {
        verbose -log $output
        unsupported "$::subdir/$name (it does not build)"
        return 0
    }
    set stock [run $test stock]
    if {[set fault [fault $test $stock]] ne ""} {
        verbose -log $fault
        unsupported "$::subdir/$name (it fails on stock libgomp: [lindex [split $fault \n] 0])"
        return 0
    }
    set stock_complains [regexp -line {^libgomp:} [lindex $stock 1]]
    foreach way [with_ompmem] {
        set title "$::subdir/$name $way"
        set fault [fault $test [run $test $way] $stock_complains]
        if {![dict exists $differences $name $way]} {
            check_that $title [expr {$fault eq ""}] $fault
        } elseif {$fault eq ""} {
            xpass "$title (it is listed in differences)"
        } elseif {[regexp -- [dict get $differences $name $way pattern] $fault]} {
            xfail "$title ([dict get $differences $name $way reason])"
        } else {
            check_that "$title (it fails otherwise than listed in differences)" 0 $fault
        }
    }
    return 1
}

# Checks the tests while the next ones are being built. Returns those that pass on stock.
proc check {tests differences} {
    set ahead [exec nproc]
    set builds [lmap test [lrange $tests 0 $ahead] {start_build $test}]
    lmap test $tests {
        set builds [lassign $builds build]
        set passes [compare $test $build $differences]
        if {[incr ahead] < [llength $tests]} {lappend builds [start_build [lindex $tests $ahead]]}
        if {!$passes} continue
        set test
    }
}

# Whether one of the tests, run with the setting, prints something that matches.
proc any_prints {tests way setting pattern} {
    foreach test $tests {
        if {[regexp -line -- $pattern [lindex [run $test $way $setting] 1]]} {return 1}
    }
    return 0
}

# Without a device, or without the mode, nearly every test would pass and prove nothing.
proc check_that_they_apply {language tests} {
    foreach way [list stock {*}[with_ompmem]] {
        check_that "libgomp's $language tests launch kernels: $way" \
            [any_prints $tests $way GOMP_DEBUG=1 {GOMP_OFFLOAD_run: kernel .* launch}]
    }
    if {"unified" in [with_ompmem]} {
        check_that "the heap of libgomp's $language tests is USM: unified" \
            [any_prints $tests unified OMPMEM_STATS=1 {^ompmem: USM +\S+ \S+ +[1-9]}]
    }
}

}
