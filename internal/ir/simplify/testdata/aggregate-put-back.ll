; An aggregate that is taken apart and put together again is the one it was.
define { ptr, i32 } @f({ ptr, i32 } %pair) {
  %first = extractvalue { ptr, i32 } %pair, 0
  %second = extractvalue { ptr, i32 } %pair, 1
  %half = insertvalue { ptr, i32 } poison, ptr %first, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %second, 1
  ret { ptr, i32 } %whole
}

;; ir -passes=simplify
; define { ptr, i32 } @f({ ptr, i32 } %pair) {
; b0:
;   ret { ptr, i32 } %pair
; }
;; lacks insertvalue
