; Bytes are in the same order as their extensions only if both are extended alike.
; Here a < b always, but sext a is the greater if it is negative. So the choice is no minimum.
define void @f(ptr %in, ptr %out) {
  %random = load <32 x i8>, ptr %in
  %a = and <32 x i8> %random, splat (i8 -16)
  %b = or <32 x i8> %random, splat (i8 1)
  %less = icmp ult <32 x i8> %a, %b
  %x = sext <32 x i8> %a to <32 x i16>
  %y = zext <32 x i8> %b to <32 x i16>
  %r = select <32 x i1> %less, <32 x i16> %x, <32 x i16> %y
  store <32 x i16> %r, ptr %out
  ret void
}

;; ir -passes=simplify | grep select|umin
;   %r = select <32 x i1> %less, <32 x i16> %x, <32 x i16> %y
;; lacks umin

;; run
