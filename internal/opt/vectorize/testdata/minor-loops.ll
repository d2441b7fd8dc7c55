; Beside a nest of calls, a search and a short loop stay scalar. A loop that may be long does not.
declare void @work()

define void @f(ptr noalias %text, ptr noalias %x, i64 %n) {
entry:
  br label %search
search:
  %i = phi i64 [ 0, %entry ], [ %i.next, %search ]
  %i.at = getelementptr inbounds i8, ptr %text, i64 %i
  %c = load i8, ptr %i.at
  %i.next = add nuw i64 %i, 1
  %found = icmp eq i8 %c, 0
  br i1 %found, label %short, label %search
short:
  %j = phi i64 [ 0, %search ], [ %j.next, %short ]
  %j.at = getelementptr inbounds i64, ptr %x, i64 %j
  store i64 %i, ptr %j.at
  %j.next = add nuw i64 %j, 1
  %j.done = icmp eq i64 %j.next, 16
  br i1 %j.done, label %long, label %short
long:
  %k = phi i64 [ 0, %short ], [ %k.next, %long ]
  %k.at = getelementptr inbounds i32, ptr %x, i64 %k
  %old = load i32, ptr %k.at
  %new = add i32 %old, 3
  store i32 %new, ptr %k.at
  %k.next = add nuw i64 %k, 1
  %k.done = icmp eq i64 %k.next, %n
  br i1 %k.done, label %outer, label %long
outer:
  %row = phi i64 [ 0, %long ], [ %row.next, %latch ]
  br label %inner
inner:
  %column = phi i64 [ 0, %outer ], [ %column.next, %inner ]
  call void @work()
  %column.next = add nuw i64 %column, 1
  %column.done = icmp eq i64 %column.next, %n
  br i1 %column.done, label %latch, label %inner
latch:
  %row.next = add nuw i64 %row, 1
  %row.done = icmp eq i64 %row.next, %n
  br i1 %row.done, label %end, label %outer
end:
  ret void
}

;; explain -mcpu=haswell | grep loop %|small part
; @f, loop %search at line 7: scalar
;   it is a search, which is likely to be short, and a small part of its function
; @f, loop %short at line 14: scalar
;   it has few iterations, and is a small part of its function
; @f, loop %long at line 21: vectorized 8 x 1
; @f, loop %outer at line 30: scalar
; @f, loop %inner at line 33: scalar
;; has %search.*scalar\s+it is a search, which is likely to be short
;; has %short.*scalar\s+it has few iterations, and is a small part
;; has %long.*vectorized

;; ir -passes=unroll | quiet
;; lacks (?s)add i32.*add i32
