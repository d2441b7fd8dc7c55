; An i24 is read and written as two bytes and one.
define void @f(ptr %in, ptr %out) {
  %x = load i24, ptr %in, align 1
  %r = call i24 @llvm.sadd.sat.i24(i24 %x, i24 %x)
  store i24 %r, ptr %out, align 1
  ret void
}

;; after legalize | grep load|store
;   v9 = load align 1 i16 v1
;   v15 = load align 1 i8 v14
;   store align 1 v2, v45
;   store align 1 v49, v48

;; run -in=3 -out=3
