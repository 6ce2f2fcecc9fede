#!/usr/bin/env wish
# The program under test: it works out a tip. Start it on a desktop with `wish tip-calculator.tcl`.
wm title . "Tip calculator"
option add *font {Helvetica 12}

set bill ""
set roundUp 0
set answer "Enter a bill"

proc calculate {} {
  global bill roundUp answer
  if {![string is double -strict $bill] || $bill <= 0} {
    set answer "That is not an amount"
    return
  }
  set total [expr {$bill * 1.15}]
  if {$roundUp} { set total [expr {ceil($total)}] }
  set answer [format "Total %.2f" $total]
}

label .billLabel -text "Bill"
entry .bill -textvariable bill -width 18 -background white
checkbutton .roundUp -text "Round up" -variable roundUp
button .calculate -text "Calculate" -command calculate -background #1d4ed8 -foreground white \
  -activebackground #1e40af -activeforeground white
label .answer -textvariable answer -width 28

grid .billLabel .bill -padx 12 -pady 10 -sticky w
grid x .roundUp -padx 12 -pady 4 -sticky w
grid x .calculate -padx 12 -pady 10 -sticky w
grid .answer - -padx 12 -pady 14

bind .bill <Return> calculate
# A desktop with no window manager gives no window the keyboard.
bind .bill <Button-1> {focus -force .bill}
