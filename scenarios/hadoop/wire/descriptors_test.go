package wire

import (
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"bobbin/scenarios/internal/lab"
)

// schema has messages and enums by [plainName].
type schema map[string]protoreflect.Descriptor

// plainName drops the ways in which our names may differ from Hadoop's.
func plainName(d protoreflect.Descriptor) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(string(d.Name()), "Proto"), "_", ""))
}

func (s schema) add(scope interface {
	Messages() protoreflect.MessageDescriptors
	Enums() protoreflect.EnumDescriptors
},
) {
	for i := range scope.Enums().Len() {
		s[plainName(scope.Enums().Get(i))] = scope.Enums().Get(i)
	}
	for i := range scope.Messages().Len() {
		s[plainName(scope.Messages().Get(i))] = scope.Messages().Get(i)
		s.add(scope.Messages().Get(i))
	}
}

var dumped struct {
	sync.Mutex
	schema schema
}

// hadoopSchema reads the descriptors inside Hadoop's jars, once for all tests.
func hadoopSchema(t *testing.T) schema {
	t.Helper()
	dumped.Lock()
	defer dumped.Unlock()
	if dumped.schema == nil {
		java := lab.ForTest(t, lab.Options{}).Command(t.Context(), "", "testdata/Descriptors.java")
		java.Stderr = t.Output()
		encoded, err := java.Output()
		must(t, err)
		set := &descriptorpb.FileDescriptorSet{}
		must(t, proto.Unmarshal(encoded, set))
		dumped.schema = schemaOf(t, set)
	}
	return dumped.schema
}

// schemaOf shows each file only its own imports, which come before it. Two of Hadoop's declare the same name.
func schemaOf(t *testing.T, set *descriptorpb.FileDescriptorSet) schema {
	t.Helper()
	all, built := schema{}, map[string]protoreflect.FileDescriptor{}
	for _, encoded := range set.GetFile() {
		var imports protoregistry.Files
		for _, name := range encoded.GetDependency() {
			must(t, imports.RegisterFile(built[name]))
		}
		file, err := protodesc.NewFile(encoded, &imports)
		must(t, err)
		built[file.Path()] = file
		all.add(file)
	}
	return all
}

func TestOurMessagesMatchTheDescriptorsInHadoopsJars(t *testing.T) {
	t.Parallel()
	hadoop, ours := hadoopSchema(t), schema{}
	// The adapter registers its files when it is linked.
	protoregistry.GlobalFiles.RangeFilesByPackage("bobbin.hadoop", func(file protoreflect.FileDescriptor) bool {
		ours.add(file)
		return true
	})
	if len(ours) == 0 {
		t.Fatal("found none of our messages")
	}
	for name, our := range ours {
		switch their := hadoop[name].(type) {
		case protoreflect.MessageDescriptor:
			compareFields(t, our.(protoreflect.MessageDescriptor).Fields(), their.Fields())
		case protoreflect.EnumDescriptor:
			compareValues(t, our.(protoreflect.EnumDescriptor).Values(), their.Values())
		default:
			t.Errorf("Hadoop has nothing like %s", our.FullName())
		}
	}
}

func compareFields(t *testing.T, ours, theirs protoreflect.FieldDescriptors) {
	t.Helper()
	for i := range ours.Len() {
		our := ours.Get(i)
		their := theirs.ByNumber(our.Number())
		switch {
		case their == nil:
			t.Errorf("%s: Hadoop has no field %d", our.FullName(), our.Number())
		case describe(our) != describe(their):
			t.Errorf("%s is %q, and Hadoop's is %q", our.FullName(), describe(our), describe(their))
		case our.HasDefault() && !our.Default().Equal(their.Default()):
			t.Errorf("%s defaults to %v, and Hadoop's to %v", our.FullName(), our.Default(), their.Default())
		}
	}
}

func describe(field protoreflect.FieldDescriptor) string {
	words := []string{field.Cardinality().String(), field.Kind().String(), plainName(field)}
	if field.Message() != nil {
		words = append(words, plainName(field.Message()))
	}
	if field.Enum() != nil {
		words = append(words, plainName(field.Enum()))
	}
	return strings.Join(words, " ")
}

func compareValues(t *testing.T, ours, theirs protoreflect.EnumValueDescriptors) {
	t.Helper()
	for i := range ours.Len() {
		our := ours.Get(i)
		if their := theirs.ByName(our.Name()); their == nil || their.Number() != our.Number() {
			t.Errorf("Hadoop has no %s = %d", our.FullName(), our.Number())
		}
	}
}
