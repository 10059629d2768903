package main

import (
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
)

// exportedMark starts each name in a merged package that another module can use, since its capital makes it exported.
const exportedMark = "Exported:"

// merger copies the declarations of a module into one package.
type merger struct {
	module string
	into   *types.Package
	copies map[*types.Named]*types.Named
}

// merge returns one package with the exported names of several, each qualified by its folder.
//
// apidiff follows an alias only within a package, and knows a type of another package only by its name. Given the
// packages one by one, it would take a type that moved and left an alias for a break. It would also overlook a break in
// an internal type that an alias or a field exposes.
func merge(importable []*packages.Package) *types.Package {
	module := importable[0].Module.Path
	m := merger{module: module, into: types.NewPackage(module, "merged"), copies: map[*types.Named]*types.Named{}}
	for _, p := range importable {
		for _, name := range p.Types.Scope().Names() {
			if token.IsExported(name) {
				m.into.Scope().Insert(m.object(p.Types.Scope().Lookup(name)))
			}
		}
	}
	return m.into
}

func (m merger) nameOf(o types.Object) string {
	name := strings.TrimPrefix(o.Pkg().Path(), m.module+"/") + "." + o.Name()
	if o.Exported() && !isInternal(o.Pkg().Path()) {
		return exportedMark + name
	}
	return name
}

func (m merger) object(o types.Object) types.Object {
	name, t := m.nameOf(o), m.copyOf(o.Type())
	switch o := o.(type) {
	case *types.Const:
		return types.NewConst(token.NoPos, m.into, name, t, o.Val())
	case *types.Func:
		return types.NewFunc(token.NoPos, m.into, name, t.(*types.Signature))
	case *types.TypeName:
		if named, isNamed := t.(*types.Named); isNamed && named.Obj().Name() == name {
			return named.Obj()
		}
		return types.NewTypeName(token.NoPos, m.into, name, t)
	}
	return types.NewVar(token.NoPos, m.into, name, t)
}

// copyOf returns a type in which each of the module's own types belongs to the merged package. It returns a generic type
// or function unchanged, so apidiff compares the types in those by their names.
func (m merger) copyOf(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return m.named(t)
	case *types.Pointer:
		return types.NewPointer(m.copyOf(t.Elem()))
	case *types.Slice:
		return types.NewSlice(m.copyOf(t.Elem()))
	case *types.Array:
		return types.NewArray(m.copyOf(t.Elem()), t.Len())
	case *types.Chan:
		return types.NewChan(t.Dir(), m.copyOf(t.Elem()))
	case *types.Map:
		return types.NewMap(m.copyOf(t.Key()), m.copyOf(t.Elem()))
	case *types.Signature:
		return m.signature(nil, t)
	case *types.Struct:
		var fields []*types.Var
		for f := range t.Fields() {
			fields = append(fields, types.NewField(token.NoPos, m.into, f.Name(), m.copyOf(f.Type()), f.Embedded()))
		}
		return types.NewStruct(fields, nil)
	case *types.Interface:
		var methods []*types.Func
		for method := range t.Methods() {
			methods = append(methods, types.NewFunc(token.NoPos, m.into, method.Name(), m.signature(nil, method.Signature())))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	default:
		return t
	}
}

func (m merger) named(t *types.Named) *types.Named {
	isOwn := t.Obj().Pkg() != nil && strings.HasPrefix(t.Obj().Pkg().Path()+"/", m.module+"/")
	if !isOwn || t.TypeParams() != nil {
		return t
	}
	if m.copies[t] != nil {
		return m.copies[t]
	}
	// The copy is remembered before it is filled in, because a type may refer to itself.
	c := types.NewNamed(types.NewTypeName(token.NoPos, m.into, m.nameOf(t.Obj()), nil), nil, nil)
	m.copies[t] = c
	c.SetUnderlying(m.copyOf(t.Underlying()))
	for method := range t.Methods() {
		receiver := types.NewParam(token.NoPos, m.into, "", m.copyOf(method.Signature().Recv().Type()))
		c.AddMethod(types.NewFunc(token.NoPos, m.into, method.Name(), m.signature(receiver, method.Signature())))
	}
	return c
}

func (m merger) signature(receiver *types.Var, s *types.Signature) *types.Signature {
	if s.TypeParams() != nil {
		return s
	}
	return types.NewSignatureType(receiver, nil, nil, m.tuple(s.Params()), m.tuple(s.Results()), s.Variadic())
}

func (m merger) tuple(t *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for v := range t.Variables() {
		variables = append(variables, types.NewParam(token.NoPos, m.into, v.Name(), m.copyOf(v.Type())))
	}
	return types.NewTuple(variables...)
}
