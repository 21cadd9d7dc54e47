package piper

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields in onnx.proto that are read here. All others are copied as they are.
const (
	modelGraph       = 7
	graphNode        = 1
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12
	graphValueInfo   = 13
	nodeInput        = 1
	nodeOutput       = 2
	tensorName       = 8
	valueName        = 1
	valueType        = 2
	typeTensor       = 1
	tensorElement    = 1
	elementFloat     = 1
)

// decoderWeights belong to the first layer that turns frames into sound.
const decoderWeights = "dec.conv_pre.weight"

var errNotPiper = errors.New("it is not a whole Piper voice")

// field is one field of a protobuf message. Both slices point into the file.
type field struct {
	number  protowire.Number
	encoded []byte
	content []byte // of a string or a message
}

func fieldsOf(message []byte) (fields []field, err error) {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil, errNotPiper
		}
		next := field{number: number, encoded: message[:length]}
		if kind == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(message)
			next.content, _ = protowire.ConsumeBytes(message[tagLength:])
		}
		fields, message = append(fields, next), message[length:]
	}
	return fields, nil
}

// strings gives the values of a field inside this one. ONNX Runtime reports a message that is damaged.
func (f field) strings(number protowire.Number) (values []string) {
	inner, _ := fieldsOf(f.content)
	for _, one := range inner {
		if one.number == number {
			values = append(values, string(one.content))
		}
	}
	return values
}

func appendMessage(to []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(to, number, protowire.BytesType), content)
}

// floatTensor declares an input or an output of any shape.
func floatTensor(role protowire.Number, name string) []byte {
	element := protowire.AppendVarint(protowire.AppendTag(nil, tensorElement, protowire.VarintType), elementFloat)
	value := appendMessage(nil, valueName, []byte(name))
	value = appendMessage(value, valueType, appendMessage(nil, typeTensor, element))
	return appendMessage(nil, role, value)
}

// graph is an ONNX model that can be cut into smaller ones.
type graph struct {
	header []byte // the model's fields other than its graph
	fields []field
}

func parseGraph(file []byte) (graph, error) {
	var g graph
	model, err := fieldsOf(file)
	for _, f := range model {
		if f.number == modelGraph {
			g.fields, err = fieldsOf(f.content)
		} else {
			g.header = append(g.header, f.encoded...)
		}
	}
	return g, err
}

// framesTensor names what the encoder hands to the decoder.
func (g graph) framesTensor() (string, error) {
	for _, f := range g.fields {
		if f.number != graphNode {
			continue
		}
		if inputs := f.strings(nodeInput); slices.Contains(inputs, decoderWeights) {
			return inputs[0], nil
		}
	}
	return "", errNotPiper
}

// part is the model that computes one tensor from another, or from the graph's own inputs if that is "".
func (g graph) part(from, to string) []byte {
	needed := map[string]bool{to: true}
	isNeeded := func(name string) bool { return needed[name] && name != from }
	pieces := [][]byte{floatTensor(graphOutput, to)}
	if from != "" {
		pieces = append(pieces, floatTensor(graphInput, from))
	}
	// A node comes after those that it depends on, so one pass from the end finds them all.
	for _, f := range slices.Backward(g.fields) {
		if f.number == graphNode && slices.ContainsFunc(f.strings(nodeOutput), isNeeded) {
			for _, input := range f.strings(nodeInput) {
				needed[input] = true
			}
		}
	}
	nameFields := map[protowire.Number]protowire.Number{graphNode: nodeOutput, graphInitializer: tensorName, graphInput: valueName}
	for _, f := range g.fields {
		nameField, isNamed := nameFields[f.number]
		isReplaced := f.number == graphOutput || f.number == graphValueInfo
		if !isReplaced && (!isNamed || slices.ContainsFunc(f.strings(nameField), isNeeded)) {
			pieces = append(pieces, f.encoded)
		}
	}
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	start := protowire.AppendVarint(protowire.AppendTag(slices.Clone(g.header), modelGraph, protowire.BytesType), uint64(size))
	return slices.Concat(slices.Insert(pieces, 0, start)...)
}
