package gogen

import (
	"fmt"
	"slices"
)

// loop writes the kernel's loop, whose body has a counter i.
func (k *kernel) loop() {
	header := k.header()
	k.block(header+"\n_ = i", func() {
		for range pick(k, 1, 1, 2, 2, 3, 4) {
			k.statement(2)
		}
	})
	if k.isLabelled {
		k.lines = slices.Insert(k.lines, 0, "outer:")
	}
}

func (k *kernel) header() string {
	a, step := pick(k, k.sequences...), pick(k, 2, 3, 4, 8)
	switch k.IntN(8) {
	case 0:
		if isNumber(a.of) {
			k.visible = append(k.visible, operand{"e", a.of}, operand{"e", a.of})
			return fmt.Sprintf("for i, e := range %s {\n_ = e", a.text)
		}
	case 1:
		k.visible = append(k.visible, operand{"r", "int32"})
		return fmt.Sprintf("for i, r := range %s {\n_ = r", k.param(pick(k, "string", "[5]int32", "*[40]int32")))
	case 2: // it advances by reslicing, and returns what is left
		rest := k.variable("[]" + a.of)
		k.opening = append(k.opening, rest+" = "+a.text)
		return fmt.Sprintf("for i := 0; len(%s) >= %d; i, %[1]s = i+1, %[1]s[%[2]d:] {", rest, pick(k, 1, step))
	case 3: // its counter outlives it
		counter := k.variable("int")
		return fmt.Sprintf("for ; %s < len(%s); %[1]s++ {\ni := %[1]s", counter, a.text)
	}
	return fmt.Sprintf(pick(k,
		"for i := range %[1]s {", "for i := range len(%[1]s) {", "for i := 0; i < len(%[1]s); i++ {",
		"for i := 1; i < len(%[1]s)-1; i++ {", "for i := len(%[1]s) - 1; i >= 0; i-- {",
		"for i := 0; i <= len(%[1]s); i++ {",
		"for i := 0; i+%[2]d <= len(%[1]s); i += %[2]d {", "for i := range len(%[1]s) / %[2]d {",
		"for c := range uint8(len(%[1]s)) {\ni := int(c)",
		"for c := int32(0); c < int32(len(%[1]s)); c++ {\ni := int(c)",
		"for i := range slices.Backward(%[1]s) {", "for i := 0; i < size(%[1]s); i++ {",
		"for i := 0; tick() && i < len(%[1]s); i++ {",
		"for i := 0; ; i++ {\nif i >= len(%[1]s) {\nbreak\n}",
	), a.text, step)
}

// block writes statements in braces, of which the text has the first.
func (k *kernel) block(opening string, statements func()) {
	visible := slices.Clone(k.visible)
	k.line("%s", opening)
	statements()
	k.line("}")
	k.visible = visible
}

// innerLoop sums into a variable, and may store too.
func (k *kernel) innerLoop(depth int) {
	if k.isNested {
		return
	}
	of := k.numberType()
	sum := k.let("%s", k.leaf(of))
	few, many := "int("+k.param("uint8")+" & 15)", "len("+pick(k, k.sequences...).text+") / 4"
	count := pick(k, "3", "4", "9", "min(i, 6)", few, many)
	k.isNested = true
	header := pick(k, "for j := range %s {", "for j := range %s {",
		"for j := 0; j < %s; j += 2 {", "for j := range upTo(%s) {")
	k.block(fmt.Sprintf(header, count)+"\n_ = j", func() {
		k.update(operand{sum, of})
		if k.chance(0.4) {
			k.statement(depth - 1)
		}
	})
	k.isNested = false
	k.visible = append(k.visible, operand{sum, of}, operand{sum, of})
	k.store()
}

func (k *kernel) index(a operand) string {
	n := pick(k, 1, 1, 2, 3, 4)
	switch {
	case k.isNested && k.chance(0.8):
		return pick(k, "j", "i+j", fmt.Sprintf("i*%d+j", n), fmt.Sprintf("j*%d+i", n))
	case !k.chance(k.wildness):
		return "i"
	case k.form == method && k.chance(0.4):
		return pick(k, "i+int(s.stride&3)", "i*int(s.stride&1)", "s.count&7")
	case k.chance(0.25):
		return k.leaf("uint8") + pick(k, "", "&7")
	}
	return pick(k, fmt.Sprint("i+", n), fmt.Sprint("i-", n), fmt.Sprint("i*", n), fmt.Sprint(n),
		"i/2", "uint8(i)", "len("+a.text+")-1-i")
}

// element returns a number in a sequence.
func (k *kernel) element() operand {
	a := pick(k, k.sequences...)
	place := fmt.Sprintf("%s[%s]", a.text, k.index(a))
	if k.chance(0.1) { // through a window
		place = fmt.Sprintf("%s[i:i+2:i+2][%d]", a.text, k.IntN(2))
	}
	switch a.of {
	case "pixel":
		return operand{place + pick(k, ".R", ".G", ".B"), "uint8"}
	case "record":
		return pick(k, operand{place + ".A", "int8"}, operand{place + ".B", "int32"}, operand{place + ".D", "float64"})
	}
	return operand{place, a.of}
}
