;; Makes one 4 KiB block from two windows of a random table and a 128-bit key.
;; The memory is shared only so that growing it leaves existing views valid.
(module
  (memory (export "memory") 2 65536 shared)
  (func (export "block")
    (param $to i32) (param $first i32) (param $second i32)
    (param $k0 i32) (param $k1 i32) (param $k2 i32) (param $k3 i32)
    (local $key v128) (local $end i32)
    (local.set $key
      (i32x4.replace_lane 3
        (i32x4.replace_lane 2 (i32x4.replace_lane 1 (i32x4.splat (local.get $k0)) (local.get $k1)) (local.get $k2))
        (local.get $k3)))
    (local.set $end (i32.add (local.get $to) (i32.const 4096)))
    (loop $next
      (v128.store offset=0 (local.get $to)
        (i32x4.add (v128.xor (v128.load offset=0 (local.get $first)) (local.get $key)) (v128.load offset=0 (local.get $second))))
      (v128.store offset=16 (local.get $to)
        (i32x4.add (v128.xor (v128.load offset=16 (local.get $first)) (local.get $key)) (v128.load offset=16 (local.get $second))))
      (v128.store offset=32 (local.get $to)
        (i32x4.add (v128.xor (v128.load offset=32 (local.get $first)) (local.get $key)) (v128.load offset=32 (local.get $second))))
      (v128.store offset=48 (local.get $to)
        (i32x4.add (v128.xor (v128.load offset=48 (local.get $first)) (local.get $key)) (v128.load offset=48 (local.get $second))))
      (local.set $first (i32.add (local.get $first) (i32.const 64)))
      (local.set $second (i32.add (local.get $second) (i32.const 64)))
      (br_if $next (i32.ne (local.tee $to (i32.add (local.get $to) (i32.const 64))) (local.get $end))))))
