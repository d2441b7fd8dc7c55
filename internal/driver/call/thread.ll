; How a call starts on the thread's stack. The file of each system adds @stack_end, which gives the lowest address of that.

%State = type { i64, i64, i64, i64 }    ; Fuel, Limit, Top, Room
%Function = type { ptr, ptr, i64, i64 } ; code, thunk, stack, frame

; It returns 0 if there is too little stack to start.
define i64 @enter(ptr %state, ptr %function, ptr %params) {
  %stack.at = getelementptr %Function, ptr %function, i64 0, i32 2
  %frame.at = getelementptr %Function, ptr %function, i64 0, i32 3
  %stack = load i64, ptr %stack.at
  %frame = load i64, ptr %frame.at
  %here = call ptr @llvm.stacksave.p0()
  %top = ptrtoint ptr %here to i64
  %end = call i64 @stack_end()
  %floor = add i64 %end, 131072 ; which leaves 128 KiB to C's functions, and to a callback
  %least = add i64 %floor, %stack
  %fits = icmp ugt i64 %top, %least
  br i1 %fits, label %run, label %full

run:
  %limit.at = getelementptr %State, ptr %state, i64 0, i32 1
  %top.at = getelementptr %State, ptr %state, i64 0, i32 2
  %room.at = getelementptr %State, ptr %state, i64 0, i32 3
  %limit = add i64 %floor, %frame
  %room = sub i64 %top, %end
  store i64 %limit, ptr %limit.at
  store i64 %top, ptr %top.at
  store i64 %room, ptr %room.at
  %thunk.at = getelementptr %Function, ptr %function, i64 0, i32 1
  %thunk = load ptr, ptr %thunk.at
  call void %thunk(ptr %state, ptr %function, ptr %params)
  ret i64 1

full:
  ret i64 0
}
