package gogen

import "fmt"

func (k *kernel) statement(depth int) {
	kinds := []func(){
		k.store, k.store, k.store, k.store, k.reduction, k.reduction, k.inMemory, k.carried, k.appendTo, k.exit,
		k.throughPointer, k.whole, k.words, k.unusual, k.call,
	}
	if depth > 0 {
		nest := func(write func(int)) func() { return func() { write(depth) } }
		kinds = append(kinds, nest(k.branch), nest(k.branch), nest(k.innerLoop), nest(k.innerLoop), k.closure)
	}
	pick(k, kinds...)()
}

func (k *kernel) store() {
	place := k.element()
	k.line("%s %s %s", place.text, pick(k, "=", "=", "+=", "-="), k.value(place.of))
}

func (k *kernel) update(place operand) {
	value := k.value(place.of)
	if k.chance(0.25) {
		k.line("%s = %s(%[1]s, %[3]s)", place.text, pick(k, "min", "max"), value)
	} else if isInteger(place.of) {
		k.line("%s %s= %s", place.text, pick(k, "+", "+", "-", "^", "|", "*"), value)
	} else {
		k.line("%s += %s", place.text, value)
	}
}

func (k *kernel) reduction() {
	of := pick(k, k.numberType(), "int32", "int")
	k.update(operand{k.variable(of), of})
}

// inMemory updates a place that a panic must find up to date.
func (k *kernel) inMemory() {
	switch of := k.numberType(); k.IntN(5) {
	case 0:
		k.update(operand{"total", "int64"})
	case 1:
		k.update(operand{"*" + k.param("*"+of), of})
	case 2:
		k.update(operand{"table[" + k.leaf("uint8") + "]", "int32"})
	case 3:
		k.update(operand{k.variable("[4]"+of) + pick(k, "[i&3]", "[1]", "[i&7]"), of})
	default:
		k.update(operand{k.variable("record") + ".B", "int32"})
	}
	if k.form == method && k.chance(0.5) {
		k.update(pick(k, operand{"s.count", "int"}, operand{"s.stride", "uint8"}))
	}
}

// carried stores a scan, or a value of the iteration before.
func (k *kernel) carried() {
	of := k.numberType()
	variable := operand{k.variable(of), of}
	k.visible = append(k.visible, variable, variable)
	k.store()
	if k.chance(0.5) {
		k.update(variable)
	} else {
		k.line("%s = %s", variable.text, k.value(of))
	}
}

// appendTo appends to a slice that has some room, or none.
func (k *kernel) appendTo() {
	of := k.numberType()
	out := k.variable("[]" + of)
	if k.form == method && k.chance(0.3) {
		out, of = "s.bytes", "uint8"
		k.opening = append(k.opening, "defer func(n int) { total = int64(len(s.bytes) - n) }(len(s.bytes))")
		k.line("if len(s.bytes) > 999 {\nreturn\n}")
	} else if k.chance(0.7) {
		k.opening = append(k.opening, fmt.Sprintf("%s = %s[:0]", out, k.param("[]"+of)))
	}
	values := k.value(of)
	if k.chance(0.2) {
		values += ", " + k.value(of)
	}
	k.line("if %s {\n%s = append(%[2]s, %s)\n}", k.condition(1), out, values)
}

func (k *kernel) exit() {
	leave := pick(k, "break", "continue", "return", "break outer", "continue outer", "err = errOdd\nreturn",
		`panic(fmt.Sprint("at ", i))`, `err = fmt.Errorf("at %d", i)`+"\nreturn")
	k.isLabelled = k.isLabelled || leave == "break outer" || leave == "continue outer"
	of := k.numberType()
	k.line("if %s == %s {\n%s = i\n%s\n}", k.expression(of, 1), k.leaf(of), k.variable("int"), leave)
}

// throughPointer stores through a pointer to one of two variables, or lets a pointer outlive its iteration.
func (k *kernel) throughPointer() {
	of := k.numberType()
	x, y := k.let("%s", k.leaf(of)), k.let("%s", k.leaf(of))
	if k.chance(0.3) {
		kept := k.variable("*" + of)
		k.line("if %s != nil {\n%s += *%[1]s\n}\n%[1]s = &%[2]s", kept, x)
	} else {
		k.line("*choose(%s, &%s, &%s) = %s", k.condition(0), x, y, k.leaf(of))
	}
	k.visible = append(k.visible, operand{x, of}, operand{x, of})
	k.store()
}

// whole works on whole elements, and on parts of slices.
func (k *kernel) whole() {
	a, n := pick(k, k.sequences...), pick(k, 1, 2, 4, 17)
	switch k.IntN(5) {
	case 0:
		k.line("%s[i], %[1]s[%s] = %[1]s[%[2]s], %[1]s[i]", a.text, pick(k, "i/2", "len("+a.text+")-1-i"))
	case 1:
		k.line("copy(%s[i:i+%d], %[1]s[i/2:i/2+%[2]d])", a.text, n)
	case 2:
		k.line("clear(%s[i:i+%d])", a.text, n)
	case 3:
		k.line("%s = %s[%s]", k.variable("[]"+a.of), a.text, pick(k, "i:", ":i", "i+1:", "i:i:i"))
	default:
		k.line("%s = &%s[i]", k.variable("*"+a.of), a.text)
	}
}

// words accesses bytes as wider numbers.
func (k *kernel) words() {
	bytes, bits, order := k.param("[]uint8"), pick(k, 16, 32, 64), pick(k, "binary.LittleEndian", "binary.BigEndian")
	of := fmt.Sprint("uint", bits)
	window := fmt.Sprintf("%s[i/8*%d:]", bytes, bits/8)
	switch k.IntN(3) {
	case 0:
		k.line("%s.PutUint%d(%s, %s)", order, bits, window, k.value(of))
	case 1:
		k.visible = append(k.visible, operand{k.let("%s.Uint%d(%s)", order, bits, window), of})
		k.store()
	default:
		view := k.fresh("w")
		const format = "%s := unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(%s))), len(%[2]s)/2)"
		k.opening = append(k.opening, fmt.Sprintf(format, view, bytes))
		k.line("%s[i/2] += uint16(%s[i])", view, bytes)
	}
}

// unusual does, in some iterations, what only Go can.
func (k *kernel) unusual() {
	k.block("if "+pick(k, k.condition(0), "i%41 == 40")+" {", func() {
		switch k.IntN(4) {
		case 0:
			k.line("%s[i&3]++", k.param("map[int]int"))
		case 1:
			k.line("%s += fmt.Sprint(i)", k.variable("string"))
		case 2:
			k.line("%s = make([]int, i&3)", k.variable("[]int"))
		default:
			k.line("defer func(n int) { total += int64(n) }(i)")
		}
	})
}

func (k *kernel) call() {
	switch result := k.variable("int32"); k.IntN(4) {
	case 0:
		k.line("%s += sumOf(%s[i/2 : i])", result, k.param("[]int32"))
	case 1:
		const format = "if n, failure := checked(%s); failure != nil {\nerr = failure\nreturn\n} else {\n%s ^= n\n}"
		k.line(format, k.value("int32"), result)
	case 2:
		k.line("%s += int32(slices.Index(%s[:i/4], 7))", result, k.param("[]uint8"))
	default: // the language leaves the order of the read and the call open
		s := k.param("*sheet")
		k.line(pick(k, "%s += int32(%s.count) - %[2]s.next()", "%s += %s.next()",
			"%s, %s.cells[%[2]s.count&3] = 1, %[2]s.next()"), result, s)
	}
}

func (k *kernel) branch(depth int) {
	if k.chance(0.2) {
		k.block("switch "+k.value("uint8")+" & 3 {", func() {
			for _, label := range []string{"case 0:", "case 2, 3:", "default:"} {
				k.block(label+"\n{", func() { k.statement(0) })
			}
		})
		return
	}
	k.block("if "+k.condition(1)+" {", func() { k.statement(depth - 1) })
	if k.chance(0.5) {
		k.lines = k.lines[:len(k.lines)-1]
		k.block("} else {", func() { k.statement(depth - 1) })
	}
}

// closure calls a function literal that is made in the loop, or before it.
func (k *kernel) closure() {
	name, lines, visible, isNested := k.fresh("f"), k.lines, k.visible, k.isNested
	k.lines, k.visible, k.isNested = nil, nil, false
	k.block(name+" := func(i int) {", pick(k, k.store, k.reduction))
	if k.chance(0.5) {
		k.opening = append(k.opening, k.lines...)
		k.lines = nil
	}
	k.lines, k.visible, k.isNested = append(lines, k.lines...), visible, isNested
	k.line("%s(i)", name)
}
