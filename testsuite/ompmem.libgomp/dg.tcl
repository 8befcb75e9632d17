# Reads the dg- directives of GCC's harness, for a machine with one simulated NVIDIA GPU.

namespace eval dg {

variable effective_targets {
    offload_device 1  offload_device_nonshared_as 1  offload_device_nvptx 1  omp_managedmem 1
    offload_target_any 1  offload_target_nvptx 1
    offload_device_shared_as 0  offload_device_gcn 0  offload_device_any_intel_mic 0  omp_usm 0
    offload_target_amdgcn 0  offload_target_amdgcn_with_xnack 0
    exceptions 1  fortran_integer_16 1  int128 1  lp64 1  lto 1  tls_runtime 1
    run_expensive_tests 0
}

proc skip {reason} {throw {DG SKIP} $reason}

# A selector is an effective target, a list of triplets, or an expression with !, && and ||.
proc holds {selector} {
    variable effective_targets
    set first [lindex $selector 0]
    if {$first in {target xfail}} {return [holds [lrange $selector 1 end]]}
    if {$first eq "!"} {return [expr {![holds [lrange $selector 1 end]]}]}
    switch -- [lindex $selector 1] {
        && {return [expr {[holds $first] && [holds [lrange $selector 2 end]]}]}
        || {return [expr {[holds $first] || [holds [lrange $selector 2 end]]}]}
    }
    if {[llength $selector] > 1} {
        return [expr {[holds $first] || [holds [lrange $selector 1 end]]}]
    }
    if {$first ne $selector} {return [holds $first]}
    if {[string match *-*-* $first]} {return [istarget $first]}
    if {![dict exists $effective_targets $first]} {skip "the effective target $first is unknown"}
    dict get $effective_targets $first
}

# Whether a directive with this optional selector applies.
proc applies {selector} {expr {$selector eq "" || [holds $selector]}}

# Whether the lists of options that dg-skip-if includes and excludes select this one.
proc selects_option {option {included *} {excluded ""}} {
    set matches {{option patterns} {
        expr {1 in [lmap pattern $patterns {string match $pattern $option}]}
    }}
    expr {[apply $matches $option $included] && ![apply $matches $option $excluded]}
}

# Returns a dictionary: `sources`, `flags`, `environment`, whether it `should_fail`, and a pattern
# for its `output`. Throws DG SKIP for a test that is not to run here.
proc read_test {source optimization} {
    lassign [list [list $source] $optimization {} 0 ""] sources flags environment should_fail output
    foreach {- directive arguments} [regexp -all -inline -line \
                                         {\{[ \t]+dg-([-a-z]+)[ \t]+(.*)[ \t]\}} [read_file $source]] {
        switch -- $directive {
            do {
                lassign $arguments action selector
                if {$action ne "run"} {skip "it is only to $action"}
                if {[lindex $selector 0] eq "xfail"} {
                    if {[holds $selector]} {skip "GCC expects it to fail"}
                } elseif {![applies $selector]} {
                    skip "it is for [string trim $selector]"
                }
            }
            require-effective-target {
                lassign $arguments target selector
                if {[applies $selector] && ![holds $target]} {skip "it requires $target"}
            }
            skip-if - xfail-if - xfail-run-if {
                set options [lassign $arguments - selector]
                if {[holds $selector] && [selects_option $optimization {*}$options]} {
                    skip "it has dg-$directive"
                }
            }
            options - additional-options {
                lassign $arguments options selector
                if {[applies $selector]} {lappend flags {*}$options}
            }
            additional-sources {
                lassign $arguments names selector
                if {![applies $selector]} continue
                foreach name $names {lappend sources [file dirname $source]/$name}
            }
            set-target-env-var {
                lappend environment [join $arguments =]
            }
            shouldfail {
                if {[applies [lindex $arguments 1]]} {set should_fail 1}
            }
            output {
                lassign $arguments pattern selector
                if {[lindex $selector 0] eq "xfail"} {
                    if {[holds $selector]} {skip "GCC expects its output to be wrong"}
                    set selector ""
                }
                if {[applies $selector]} {append output $pattern}
            }
        }
    }
    dict create sources $sources flags $flags environment $environment \
        should_fail $should_fail output $output
}

}
