package handle

import "reflect"

// CanPointAt reports whether code that was built for elements of a declared type may be given memory of another.
//
// The two must have the same layout: names and signs aside, the same things at the same offsets. In place of a number,
// a struct or an array of nothing but such numbers will do too.
func CanPointAt(declared, given reflect.Type) bool {
	if isNumber(declared) {
		return consistsOf(given, declared)
	}
	return layouts{}.agree(declared, given)
}

func isInteger(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Uintptr }

func isNumber(t reflect.Type) bool {
	return isInteger(t) || t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64
}

// consistsOf reports whether a type is one or more numbers of a type, and nothing else.
func consistsOf(t, number reflect.Type) bool {
	switch {
	case t.Size() == 0:
		return false
	case t.Kind() == reflect.Array:
		return consistsOf(t.Elem(), number)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if !consistsOf(field.Type, number) {
				return false
			}
		}
		return true
	}
	return layouts{}.agree(number, t)
}

// layouts has the pairs of types that are being compared. A type may lead back to itself through a pointer.
type layouts map[[2]reflect.Type]bool

func (l layouts) agree(t, u reflect.Type) bool {
	switch {
	case t == u || l[[2]reflect.Type{t, u}]:
		return true
	case t.Size() != u.Size():
		return false
	case t.Kind() != u.Kind():
		return isInteger(t) && isInteger(u)
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		l[[2]reflect.Type{t, u}] = true
		return l.agree(t.Elem(), u.Elem())
	case reflect.Struct:
		return l.fieldsAgree(t, u)
	}
	return true // a number, a bool, a string, or what built code cannot look into
}

func (l layouts) fieldsAgree(t, u reflect.Type) bool {
	if t.NumField() != u.NumField() {
		return false
	}
	for i := range t.NumField() {
		if t.Field(i).Offset != u.Field(i).Offset || !l.agree(t.Field(i).Type, u.Field(i).Type) {
			return false
		}
	}
	return true
}
