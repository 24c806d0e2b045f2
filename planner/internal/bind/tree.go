package bind

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// This file holds what the binder needs of any part of a parse tree.

func stringOf(node *pg.Node) string { return node.GetString_().GetSval() }

func stringsOf(nodes []*pg.Node) []string {
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		texts[i] = stringOf(node)
	}
	return texts
}

func dotted(nodes []*pg.Node) string { return strings.Join(stringsOf(nodes), ".") }

func last[T any](list []T) T { return list[len(list)-1] }

// kindOf returns the parser's name for a node, such as "UpdateStmt".
func kindOf(node *pg.Node) string {
	message := node.ProtoReflect()
	return string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Message().Name())
}

// startOf returns the location of a node's first token. It is slow, and only for errors.
func startOf(node *pg.Node) int32 {
	start := nowhere
	if node == nil {
		return start
	}
	walk(node.ProtoReflect(), func(field protoreflect.FieldDescriptor, value protoreflect.Value) {
		if field.Name() == "location" && value.Int() >= 0 && (start < 0 || int32(value.Int()) < start) {
			start = int32(value.Int())
		}
	})
	return start
}

// fingerprint is equal for nodes that differ only in their locations.
func fingerprint(node *pg.Node) string {
	var text strings.Builder
	walk(node.ProtoReflect(), func(field protoreflect.FieldDescriptor, value protoreflect.Value) {
		switch {
		case field.IsList():
			fmt.Fprintf(&text, "%s[%d]", field.FullName(), value.List().Len())
		case field.Message() != nil:
			fmt.Fprintf(&text, "%s{", field.FullName())
		case field.Name() != "location":
			fmt.Fprintf(&text, "%s=%q", field.FullName(), value.String())
		}
	})
	return text.String()
}

// walk visits the fields that are set in a message and in all below it, in a fixed order.
func walk(message protoreflect.Message, visit func(protoreflect.FieldDescriptor, protoreflect.Value)) {
	descend := func(field protoreflect.FieldDescriptor) {
		value := message.Get(field)
		visit(field, value)
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				walk(value.List().Get(i).Message(), visit)
			}
		default:
			walk(value.Message(), visit)
		}
	}
	if _, isNode := message.Interface().(*pg.Node); isNode {
		if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
			descend(field)
		}
		return
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		if message.Has(fields.Get(i)) {
			descend(fields.Get(i))
		}
	}
}

// firstOf returns the first part of a node that is of a type, or nil.
func firstOf[T protoreflect.ProtoMessage](node *pg.Node) (first T) {
	found := false
	walk(node.ProtoReflect(), func(field protoreflect.FieldDescriptor, value protoreflect.Value) {
		if !found && field.Message() != nil && !field.IsList() {
			first, found = value.Message().Interface().(T)
		}
	})
	return first
}
