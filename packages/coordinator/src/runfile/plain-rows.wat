;; Finds the fields of a run of plain rows, 16 bytes at a time. line-splitter.ts takes every other line.
(module
  (memory (export "memory") 1)
  ;; Where the line after the last row starts.
  (global $next (export "next") (mut i32) (i32.const 0))
  ;; Gives the number of rows. Each field's start goes to a table at 0, and its end to one at $ends.
  ;; It stops at a line that is blank, a comment, not whole before $end, or has a quote or another number of fields.
  (func (export "split")
    (param $at i32) (param $end i32) (param $delimiter i32) (param $fields i32) (param $most i32) (param $ends i32)
    (result i32)
    (local $rows i32) (local $slot i32) (local $left i32) (local $from i32) (local $to i32) (local $marks i32)
    (local $first i32) (local $text v128) (local $delimiters v128)
    (local.set $delimiters (i8x16.splat (local.get $delimiter)))
    (global.set $next (local.tee $from (local.get $at)))
    (local.set $left (local.get $fields))
    (block $stop
      (loop $vector
        (local.set $text (v128.load (local.get $at)))
        (local.set $marks
          (i8x16.bitmask
            (v128.or (i8x16.eq (local.get $text) (local.get $delimiters))
              (v128.or (i8x16.eq (local.get $text) (i8x16.splat (i32.const 10)))
                (i8x16.eq (local.get $text) (i8x16.splat (i32.const 34)))))))
        (loop $mark
          (if (local.get $marks)
            (then
              (local.set $to (i32.add (local.get $at) (i32.ctz (local.get $marks))))
              (local.set $marks (i32.and (local.get $marks) (i32.sub (local.get $marks) (i32.const 1))))
              (i32.store (local.get $slot) (local.get $from))
              (local.set $from (i32.add (local.get $to) (i32.const 1)))
              (if (local.tee $left (i32.sub (local.get $left) (i32.const 1)))
                (then (br_if $stop (i32.ne (i32.load8_u (local.get $to)) (local.get $delimiter))))
                (else
                  (br_if $stop (i32.ne (i32.load8_u (local.get $to)) (i32.const 10)))
                  (br_if $stop (i32.ge_u (local.get $to) (local.get $end)))
                  (br_if $stop (i32.le_u (local.tee $first (i32.load8_u (global.get $next))) (i32.const 32)))
                  (br_if $stop (i32.eq (local.get $first) (i32.const 35)))
                  ;; The CR of a CRLF is no part of the last field.
                  (local.set $to
                    (i32.sub (local.get $to)
                      (i32.eq (i32.load8_u (i32.sub (local.get $to) (i32.const 1))) (i32.const 13))))
                  (global.set $next (local.get $from))
                  (local.set $left (local.get $fields))
                  (local.set $rows (i32.add (local.get $rows) (i32.const 1)))))
              (i32.store (i32.add (local.get $ends) (local.get $slot)) (local.get $to))
              (local.set $slot (i32.add (local.get $slot) (i32.const 4)))
              (br_if $stop (i32.eq (local.get $rows) (local.get $most)))
              (br $mark))))
        (br_if $vector (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end)))))
    (local.get $rows)))
