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

// statementsOf lists a file's calls, assignments and counts, and each if that has no else.
func statementsOf(name string, source []byte) (all []statement, err error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	deletable := map[ast.Node]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		for _, each := range bodyOf(node) {
			deletable[each] = isDeletable(each)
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

func isDeletable(each ast.Stmt) bool {
	switch s := each.(type) {
	case *ast.AssignStmt:
		return s.Tok != token.DEFINE
	case *ast.IncDecStmt:
		return true
	case *ast.IfStmt:
		return s.Else == nil
	case *ast.ExprStmt:
		name, _ := s.X.(*ast.CallExpr).Fun.(*ast.Ident)
		return name == nil || name.Name != "panic" // which may end a function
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
