package main

import "testing"

func TestOnlyStatementsThatStandAloneGetASwitch(t *testing.T) {
	const source = "package p\nfunc f() {\n\tx := 1\n\tif x = 2; x > 0 {\n\t\tx++\n\t}\n\tg(func() { x = 3 })\n\tpanic(x)\n}\n"
	const want = "package p\nfunc f() {\n\tx := 1\n\tif deleted != 7 { if x = 2; x > 0 {\n\t\tif deleted != 8 { x++ }\n\t} }\n\tif deleted != 9 { g(func() { if deleted != 10 { x = 3 } }) }\n\tpanic(x)\n}\n"
	statements, err := statementsOf("p.go", []byte(source))
	if got := string(withSwitches([]byte(source), statements, 7)); err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}
