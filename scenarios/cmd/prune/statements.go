package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// statement is one that can be deleted from a file, which then still compiles.
type statement struct {
	file       string
	line       int
	start, end int
	text       string
}

func (s statement) String() string {
	first, _, _ := strings.Cut(s.text, "\n")
	return fmt.Sprintf("%s:%d: %.90s", s.file, s.line, first)
}

// statementsOf lists all of a file's statements but declarations and those that must end a function.
func statementsOf(name string, source []byte) (all []statement, err error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	deletable, last := map[ast.Node]bool{}, map[ast.Node]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		for _, each := range endsOf(node, last[node]) {
			last[each] = true
		}
		for _, each := range bodyOf(node) {
			deletable[each] = !last[each] && !declares(each)
		}
		if deletable[node] {
			from, to := files.Position(node.Pos()), files.Position(node.End())
			all = append(all, statement{file: name, line: from.Line, start: from.Offset, end: to.Offset, text: string(source[from.Offset:to.Offset])})
		}
		return true
	})
	return all, nil
}

func bodyOf(node ast.Node) []ast.Stmt {
	switch n := node.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	default:
		return nil
	}
}

// endsOf returns the children of a node that must end a function with results, given whether the node itself must.
func endsOf(node ast.Node, isLast bool) (ends []ast.Stmt) {
	switch n := node.(type) {
	case *ast.FuncDecl:
		isLast, ends = n.Type.Results != nil, []ast.Stmt{n.Body}
	case *ast.FuncLit:
		isLast, ends = n.Type.Results != nil, []ast.Stmt{n.Body}
	case *ast.IfStmt:
		ends = []ast.Stmt{n.Body, n.Else}
	case *ast.SwitchStmt:
		ends = n.Body.List
	case *ast.TypeSwitchStmt:
		ends = n.Body.List
	default:
		body := bodyOf(node)
		ends = body[max(len(body)-1, 0):]
	}
	if !isLast {
		return nil
	}
	return ends
}

func declares(each ast.Stmt) bool {
	switch s := each.(type) {
	case *ast.AssignStmt:
		return s.Tok == token.DEFINE
	case *ast.DeclStmt, *ast.CaseClause:
		return true
	default:
		return false
	}
}

// withSwitches puts each of a file's statements behind a test of its number, so that one build serves all deletions.
func withSwitches(source []byte, statements []statement, firstNumber int) []byte {
	inserted := map[int]string{}
	for i, s := range statements {
		inserted[s.start] += fmt.Sprintf("if deleted != %d { ", firstNumber+i)
		inserted[s.end] += " }"
	}
	var switched []byte
	for at, b := range source {
		switched = append(append(switched, inserted[at]...), b)
	}
	return switched
}
