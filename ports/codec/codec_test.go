package codec_test

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/codec"
)

var records = []domain.Record{
	filled[domain.NodeRecord](), filled[domain.AppRecord](), filled[domain.ContainerRecord](), filled[domain.RetiredRecord](), filled[domain.EntryRecord](),
	filled[domain.LeaseRecord](), filled[domain.ResourceRecord](),
}

var events = []domain.Event{
	domain.Started{Records: records, Survey: filled[domain.Survey]()}, filled[domain.StoreStalled](),
	filled[domain.StopRequested](), filled[domain.StartCalled](),
	filled[domain.StopCalled](), filled[domain.StatusCalled](), filled[domain.UpdateCalled](), filled[domain.ReviseCalled](),
	filled[domain.SignalCalled](), filled[domain.EnrolCalled](), filled[domain.TimerFired](),
}

// filled returns a value in which no field is zero, so that a new field is tested too.
func filled[T any]() (value T) {
	fill(reflect.ValueOf(&value).Elem())
	return value
}

func fill(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Date(2031, time.March, 4, 5, 6, 7, 8, time.UTC)))
	case v.Type() == reflect.TypeFor[domain.Subject]():
		v.Set(reflect.ValueOf(filled[domain.ContainerID]().Subject()))
	case v.Type().Implements(reflect.TypeFor[domain.State]()):
		v.SetUint(1)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case kind == reflect.String:
		v.SetString("é \"<\n")
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanFloat():
		v.SetFloat(0.1)
	case v.CanInt():
		v.SetInt(1<<(v.Type().Bits()-1) - 1)
	default:
		v.SetUint(1<<v.Type().Bits() - 1)
	}
}

func roundTrip[T any](t *testing.T, value T) {
	t.Helper()
	var got T
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &got)
	}
	if err != nil || !reflect.DeepEqual(got, value) {
		t.Errorf("%s came back as %+v: %v", data, got, err)
	}
}

// coversTheDomain requires a value of each type in a source file that embeds the marker.
func coversTheDomain[T any](t *testing.T, values []T, marker string) {
	t.Helper()
	var declared, tested []string
	files, _ := filepath.Glob("../../domain/*.go")
	for _, file := range files {
		source, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(source) {
			if spec, ok := node.(*ast.TypeSpec); ok && embeds(spec, marker) && spec.Name.Name != "Done" { // which has a test of its own
				declared = append(declared, spec.Name.Name)
			}
		}
	}
	for _, value := range values {
		tested = append(tested, reflect.TypeOf(value).Name())
	}
	slices.Sort(declared)
	slices.Sort(tested)
	if !slices.Equal(declared, tested) {
		t.Errorf("the domain declares %v, and the test has %v", declared, tested)
	}
}

func embeds(spec *ast.TypeSpec, marker string) bool {
	fields, ok := spec.Type.(*ast.StructType)
	return ok && slices.ContainsFunc(fields.Fields.List, func(field *ast.Field) bool {
		name, ok := field.Type.(*ast.Ident)
		return ok && name.Name == marker
	})
}

func TestEveryRecordComesBack(t *testing.T) {
	coversTheDomain(t, records, "isRecord")
	for _, record := range records {
		roundTrip(t, codec.Record{Record: record})
	}
}

func TestEveryEventComesBack(t *testing.T) {
	coversTheDomain(t, events, "isEvent")
	for _, event := range events {
		roundTrip(t, codec.Event{Event: event})
	}
}

func TestEveryAnswerComesBack(t *testing.T) {
	for _, route := range ports.Routes {
		done := domain.Done{Op: route.Call.Op(), Subject: filled[domain.Subject](), Err: filled[*domain.CallError]()}
		if route.Result != nil {
			result := reflect.New(reflect.TypeOf(route.Result)).Elem()
			fill(result)
			done.Result = result.Interface()
		}
		roundTrip(t, codec.Event{Event: done})
	}
}

func TestAStoredRecordKeepsItsMeaning(t *testing.T) {
	const stored = `{"AppRecord":{"ID":"application_17_0002","State":"active","Tenant":{"User":"alice","UID":7},"AddedLater":1}}`
	want := domain.AppRecord{ID: domain.AppID{Cluster: 17, Seq: 2}, State: domain.AppActive, Tenant: domain.Tenant{User: "alice", UID: 7}}
	var got codec.Record
	if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got.Record, want) {
		t.Errorf("got %+v: %v", got, err)
	}
}

func TestWhatIsNoRecordIsAnError(t *testing.T) {
	for data, want := range map[string]string{
		`{"Future":{}}`: "unknown type", `{}`: "unknown type", `null`: "unknown type", `[]`: "cannot unmarshal",
		`{"AppRecord":{"ID":"job_1"}}`: "not an application id", `{"ContainerRecord":{}}`: "no spec",
		`{"AppRecord":{"State":"odd"}}`: `unknown application state "odd"`,
	} {
		if err := json.Unmarshal([]byte(data), new(codec.Record)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}
