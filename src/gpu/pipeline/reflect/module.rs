//! The declarations of a SPIR-V module, gathered in one pass: the format puts each before its uses.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Capability, Decoration, Dim, ImageFormat, Op, StorageClass};

use super::constants::{Value, evaluate};
use super::interface::{Scalar, SpecConstant};
use super::types::{Decorations, Image, Member, Type};
use crate::gpu::format::Numeric;
use crate::gpu::pipeline::spirv::{instructions, opcode, string};

/// Types are walked recursively, so how deep they nest and how many parts they unfold to are bounded.
const MOST_TYPE_DEPTH: u32 = 64;
const MOST_TYPE_PARTS: u32 = 1 << 16;
const MOST_COMPONENTS: u32 = 4;

pub(super) struct EntryPoint<'a> {
    pub model: u32,
    pub function: u32,
    pub name: String,
    pub interface: &'a [u32],
}

pub(super) struct Variable {
    pub id: u32,
    pub name: String,
    pub class: StorageClass,
    pub ty: Rc<Type>,
    pub decorations: Decorations,
}

#[derive(Default)]
pub(super) struct Function<'a> {
    pub parameters: Vec<u32>,
    /// Each instruction's operands.
    pub body: Vec<(Op, &'a [u32])>,
}

#[derive(Clone)]
struct DeclaredType {
    ty: Rc<Type>,
    depth: u32,
    parts: u32,
}

#[derive(Default)]
pub(super) struct Module<'a> {
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
    pub entry_points: Vec<EntryPoint<'a>>,
    /// The operands of each: the function, the mode, and the mode's own.
    pub execution_modes: Vec<&'a [u32]>,
    /// Those outside functions.
    pub variables: Vec<Variable>,
    pub functions: FxHashMap<u32, Function<'a>>,
    pub values: FxHashMap<u32, Value>,
    pub spec_constants: Vec<SpecConstant>,
    /// The constant that is `gl_WorkGroupSize`. It overrides the execution modes.
    pub workgroup_size: Option<u32>,
    /// The types that pointers point to, with their storage classes.
    pub pointees: Vec<(StorageClass, Rc<Type>)>,
    pointers: FxHashMap<u32, usize>,
    types: FxHashMap<u32, DeclaredType>,
    /// By id and, for a struct's members, by index.
    names: FxHashMap<(u32, Option<u32>), String>,
    decorations: FxHashMap<(u32, Option<u32>), Decorations>,
}

impl<'a> Module<'a> {
    /// `specialization` has the ids of specialization constants, each with the bits that replace its default.
    pub fn parse(words: &'a [u32], specialization: &[(u32, u64)]) -> Result<Self, String> {
        let mut module = Self::default();
        let mut function = None;
        for (op, instruction) in instructions(words) {
            let unknown = || format!("it has an instruction with the unknown opcode {}", opcode(instruction[0]));
            let op = op.ok_or_else(unknown)?;
            match (op, &instruction[1..], function) {
                (Op::Function, &[_, id, ..], _) => function = Some(id),
                (Op::FunctionEnd, ..) => function = None,
                (Op::FunctionParameter, &[_, id], Some(owner)) => {
                    module.functions.entry(owner).or_default().parameters.push(id);
                }
                (_, operands, Some(owner)) => module.functions.entry(owner).or_default().body.push((op, operands)),
                (_, operands, None) => module.declare(op, operands, specialization)?,
            }
        }
        module.check_calls()?;
        Ok(module)
    }

    /// A file that is cut between two functions is otherwise well formed.
    fn check_calls(&self) -> Result<(), String> {
        let code = self.functions.values().flat_map(|function| &function.body);
        let callees = code.filter(|(op, _)| *op == Op::FunctionCall).filter_map(|(_, operands)| operands.get(2));
        let mut called = self.entry_points.iter().map(|entry| &entry.function).chain(callees);
        if called.all(|id| self.functions.contains_key(id)) {
            Ok(())
        } else {
            Err("it calls a function that it does not have; the file may be cut short".into())
        }
    }

    fn declare(&mut self, op: Op, operands: &'a [u32], specialization: &[(u32, u64)]) -> Result<(), String> {
        match (op, operands) {
            (Op::Capability, &[number]) => {
                let unknown = || format!("it needs the unknown capability {number}");
                self.capabilities.push(Capability::from_u32(number).ok_or_else(unknown)?);
            }
            (Op::Extension, _) => self.extensions.push(string(operands).0),
            (Op::EntryPoint, &[model, function, ref rest @ ..]) => {
                let (name, interface) = string(rest);
                self.entry_points.push(EntryPoint { model, function, name, interface });
            }
            (Op::ExecutionMode | Op::ExecutionModeId, _) => self.execution_modes.push(operands),
            (Op::Name, &[id, ref name @ ..]) => {
                self.names.insert((id, None), string(name).0);
            }
            (Op::MemberName, &[id, member, ref name @ ..]) => {
                self.names.insert((id, Some(member)), string(name).0);
            }
            (Op::Decorate, &[id, what, ref values @ ..]) => self.decorate((id, None), what, values),
            (Op::MemberDecorate, &[id, member, what, ref values @ ..]) => {
                self.decorate((id, Some(member)), what, values);
            }
            (Op::DecorationGroup, _) => {
                return Err(
                    "it has decoration groups, which are deprecated; run spirv-opt --flatten-decorations".into()
                );
            }
            (Op::Variable, &[pointer, id, ..]) => {
                let index = self.pointers.get(&pointer).ok_or_else(|| malformed(op))?;
                let (class, ty) = self.pointees[*index].clone();
                let variable = Variable { id, name: self.name(id, None), class, ty, decorations: self.of(id, None) };
                self.variables.push(variable);
            }
            (_, &[id, ref rest @ ..]) if op.is_type() || op == Op::TypeForwardPointer => {
                self.declare_type(op, id, rest)?;
            }
            (_, &[ty, id, ref rest @ ..]) if op.is_constant() => {
                self.declare_constant(op, ty, id, rest, specialization)
            }
            _ => {}
        }
        Ok(())
    }

    fn name(&self, id: u32, member: Option<u32>) -> String {
        self.names.get(&(id, member)).cloned().unwrap_or_default()
    }

    fn of(&self, id: u32, member: Option<u32>) -> Decorations {
        self.decorations.get(&(id, member)).copied().unwrap_or_default()
    }

    fn decorate(&mut self, target: (u32, Option<u32>), what: u32, values: &[u32]) {
        let decorations = self.decorations.entry(target).or_default();
        let value = values.first().copied();
        match Decoration::from_u32(what) {
            Some(Decoration::DescriptorSet) => decorations.set = value,
            Some(Decoration::Binding) => decorations.binding = value,
            Some(Decoration::Location) => decorations.location = value,
            Some(Decoration::Component) => decorations.component = value,
            Some(Decoration::Index) => decorations.index = value,
            Some(Decoration::BuiltIn) => decorations.built_in = value,
            Some(Decoration::SpecId) => decorations.spec_id = value,
            Some(Decoration::Offset) => decorations.offset = value,
            Some(Decoration::ArrayStride) => decorations.array_stride = value,
            Some(Decoration::MatrixStride) => decorations.matrix_stride = value,
            Some(Decoration::RowMajor) => decorations.row_major = true,
            Some(Decoration::BufferBlock) => decorations.buffer_block = true,
            Some(Decoration::NonReadable) => decorations.non_readable = true,
            Some(Decoration::NonWritable) => decorations.non_writable = true,
            _ => {}
        }
    }

    fn declare_type(&mut self, op: Op, id: u32, operands: &[u32]) -> Result<(), String> {
        let ty = match (op, operands) {
            (Op::TypeArray, &[element, length]) => self.array(id, element, Some(self.array_length(length)?)),
            (Op::TypeRuntimeArray, &[element]) => self.array(id, element, None),
            (Op::TypePointer, &[class, pointee]) => self.pointer(id, class, pointee),
            (Op::TypeStruct, members) => self.structure(id, members),
            _ => self.leaf_type(op, operands),
        };
        let ty = ty.ok_or_else(|| malformed(op))?;

        let children = match ty {
            Type::Struct { .. } => operands,
            Type::Array { .. } => &operands[..1],
            _ => &[],
        };
        let children = children.iter().filter_map(|child| self.types.get(child));
        let depth = 1 + children.clone().map(|child| child.depth).max().unwrap_or(0);
        let parts = children.fold(1_u32, |sum, child| sum.saturating_add(child.parts));
        if depth > MOST_TYPE_DEPTH || parts > MOST_TYPE_PARTS {
            return Err(format!("a type nests deeper than {MOST_TYPE_DEPTH}, or has over {MOST_TYPE_PARTS} members"));
        }
        self.types.insert(id, DeclaredType { ty: Rc::new(ty), depth, parts });
        Ok(())
    }

    fn type_of(&self, id: u32) -> Option<Rc<Type>> {
        Some(self.types.get(&id)?.ty.clone())
    }

    fn vector(&self, id: u32) -> Option<(Scalar, u32)> {
        match *self.type_of(id)? {
            Type::Vector(scalar, count) => Some((scalar, count)),
            _ => None,
        }
    }

    /// A type that holds no struct or array, or `None` if its declaration is malformed.
    fn leaf_type(&self, op: Op, operands: &[u32]) -> Option<Type> {
        let scalar =
            |numeric, bits| (1..=u64::BITS).contains(&bits).then_some(Type::Vector(Scalar { numeric, bits }, 1));
        let components = |count: u32| (1..=MOST_COMPONENTS).contains(&count).then_some(count);
        match (op, operands) {
            (Op::TypeBool, _) => Some(Type::Vector(Scalar::BOOL, 1)),
            (Op::TypeInt, &[bits, signed]) => scalar(if signed == 0 { Numeric::Uint } else { Numeric::Int }, bits),
            (Op::TypeFloat, &[bits, ..]) => scalar(Numeric::Float, bits),
            (Op::TypeVector, &[element, count]) => Some(Type::Vector(self.vector(element)?.0, components(count)?)),
            (Op::TypeMatrix, &[column, count]) => {
                let (scalar, rows) = self.vector(column)?;
                Some(Type::Matrix { scalar, rows, columns: components(count)? })
            }
            (Op::TypeImage, &[texel, dim, depth, arrayed, multisampled, sampled, format, ..]) => {
                Some(Type::Image(Image {
                    scalar: self.vector(texel)?.0,
                    dim: Dim::from_u32(dim)?,
                    // For these two, SPIR-V has a third value.
                    depth: depth == 1,
                    storage: sampled == 2,
                    arrayed: arrayed != 0,
                    multisampled: multisampled != 0,
                    format: ImageFormat::from_u32(format)?,
                }))
            }
            (Op::TypeSampledImage, &[image]) => match *self.type_of(image)? {
                Type::Image(image) => Some(Type::SampledImage(image)),
                _ => None,
            },
            (Op::TypeSampler, _) => Some(Type::Sampler),
            (Op::TypeForwardPointer, _) => Some(Type::Pointer),
            _ => Some(Type::Other),
        }
    }

    fn array_length(&self, id: u32) -> Result<u32, String> {
        let length = self.values.get(&id).and_then(|value| value.signed(0));
        let length = length.ok_or("the length of an array is undefined; check its specialization constants")?;
        let positive = u32::try_from(length).ok().filter(|&length| length > 0);
        positive.ok_or_else(|| format!("an array has the length {length}; check its specialization constants"))
    }

    fn array(&self, id: u32, element: u32, length: Option<u32>) -> Option<Type> {
        Some(Type::Array { element: self.type_of(element)?, length, stride: self.of(id, None).array_stride })
    }

    fn pointer(&mut self, id: u32, class: u32, pointee: u32) -> Option<Type> {
        self.pointees.push((StorageClass::from_u32(class)?, self.type_of(pointee)?));
        self.pointers.insert(id, self.pointees.len() - 1);
        Some(Type::Pointer)
    }

    fn structure(&self, id: u32, types: &[u32]) -> Option<Type> {
        let member = |(index, &ty): (u32, &u32)| {
            Some(Member {
                name: self.name(id, Some(index)),
                ty: self.type_of(ty)?,
                decorations: self.of(id, Some(index)),
            })
        };
        let members = (0..).zip(types).map(member).collect::<Option<_>>()?;
        Some(Type::Struct { name: self.name(id, None), members, buffer_block: self.of(id, None).buffer_block })
    }

    /// Only scalars and vectors get a value, since nothing else can size an array.
    fn declare_constant(&mut self, op: Op, ty: u32, id: u32, operands: &[u32], specialization: &[(u32, u64)]) {
        let Some((scalar, count)) = self.vector(ty) else { return };
        let count = count as usize;
        let mut components = match (op, operands) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Some(vec![1]),
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull, _) => Some(vec![0; count]),
            (Op::Constant | Op::SpecConstant, &[low]) => Some(vec![low.into()]),
            (Op::Constant | Op::SpecConstant, &[low, high]) => Some(vec![(u64::from(high) << 32) | u64::from(low)]),
            (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                parts.iter().take(count).map(|part| self.values.get(part)?.unsigned(0)).collect()
            }
            (Op::SpecConstantOp, &[op, ref operands @ ..]) => {
                Op::from_u32(op).and_then(|op| evaluate(op, operands, count, |id| self.values.get(&id)))
            }
            _ => None,
        };

        let decorations = self.of(id, None);
        if let Some(spec_id) = decorations.spec_id {
            self.spec_constants.push(SpecConstant { id: spec_id, name: self.name(id, None), scalar });
            if let Some(&(_, bits)) = specialization.iter().find(|&&(given, _)| given == spec_id) {
                components = Some(vec![if scalar == Scalar::BOOL { (bits != 0).into() } else { bits }]);
            }
        }
        if decorations.built_in == Some(BuiltIn::WorkgroupSize as u32) {
            self.workgroup_size = Some(id);
        }
        if let Some(components) = components {
            self.values.insert(id, Value::new(components, scalar.bits));
        }
    }
}

fn malformed(op: Op) -> String {
    format!("an Op{op:?} is malformed; compile it again")
}
