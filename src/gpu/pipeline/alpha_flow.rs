//! Proves that a function of one `vec4` returns the alpha that it was given.
//!
//! It follows each component through the function without regard to the order of its statements: a variable holds
//! whatever any store to it could have left. So it may miss a proof, but never gives a false one.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, Op};

use super::spirv::{instructions, string};

/// The number of `FMix` among GLSL's extended instructions.
const F_MIX: u32 = 46;

/// What is known of one component.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Lane {
    /// Nothing has reached it yet.
    Unset,
    /// It is the alpha that was given.
    Alpha,
    One,
    Other,
}

type Lanes = [Lane; 4];
const UNKNOWN: Lanes = [Lane::Other; 4];

impl Lane {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unset, known) | (known, Self::Unset) => known,
            _ if self == other => self,
            _ => Self::Other,
        }
    }

    fn times(self, other: Self) -> Self {
        match (self, other) {
            (Self::One, known) | (known, Self::One) => known,
            (Self::Unset, _) | (_, Self::Unset) => Self::Unset,
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
struct Flow {
    /// The components of each float or vector type, and of each value that has one.
    widths: FxHashMap<u32, usize>,
    /// The same for the type that each pointer type points to.
    pointee_widths: FxHashMap<u32, usize>,
    integers: FxHashMap<u32, u32>,
    /// Of values, and of the function's variables.
    lanes: FxHashMap<u32, Lanes>,
    /// A pointer's variable, and its component if it is to only one.
    pointers: FxHashMap<u32, (u32, Option<usize>)>,
    returned: Option<Lanes>,
    has_changed: bool,
}

/// Whether the function `name` of a fragment shader always returns the alpha of its argument, and nothing but the entry
/// point drops a pixel. It is false if the function has lost its name, as an optimiser makes it.
pub(super) fn keeps_alpha(words: &[u32], name: &str) -> bool {
    let all: Vec<(Op, &[u32])> = instructions(words).filter_map(|(op, words)| Some((op?, &words[1..]))).collect();
    let mangled = format!("{name}(vf4;");
    let operands_of = |wanted: Op| all.iter().filter(move |(op, _)| *op == wanted).map(|&(_, operands)| operands);
    let Some(&[function, ..]) =
        operands_of(Op::Name).find(|operands| operands.len() > 1 && string(&operands[1..]).0 == mangled)
    else {
        return false;
    };
    let changes_coverage = |operands: &[u32]| {
        let built_ins = [BuiltIn::SampleMask, BuiltIn::FragDepth];
        built_ins.iter().any(|&built_in| operands.get(1..) == Some(&[Decoration::BuiltIn as u32, built_in as u32]))
    };
    if operands_of(Op::Decorate).any(changes_coverage) {
        return false;
    }

    let mut flow = Flow::default();
    let mut body: &[(Op, &[u32])] = &[];
    for (index, part) in all.chunk_by(|_, next| next.0 != Op::Function).enumerate() {
        let id = part[0].1.get(1);
        let drops =
            |(op, _): &(Op, &[u32])| matches!(op, Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation);
        if index == 0 {
            part.iter().for_each(|&(op, operands)| flow.declare(op, operands));
        } else if part.iter().any(drops) && !operands_of(Op::EntryPoint).any(|operands| operands.get(1) == id) {
            return false;
        } else if id == Some(&function) {
            body = part;
        }
    }
    // Each round can only move a component towards `Other`, so this ends.
    loop {
        body.iter().for_each(|&(op, operands)| flow.follow(op, operands));
        if !std::mem::take(&mut flow.has_changed) {
            return flow.returned.is_some_and(|lanes| lanes[3] == Lane::Alpha);
        }
    }
}

impl Flow {
    /// Notes a type or a constant.
    fn declare(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::TypeFloat, &[id, 32]) => drop(self.widths.insert(id, 1)),
            (Op::TypeVector, &[id, component, count @ 2..=4]) if self.widths.contains_key(&component) => {
                self.widths.insert(id, count as usize);
            }
            (Op::TypePointer, &[id, _, pointee]) => {
                self.pointee_widths.extend(self.widths.get(&pointee).map(|&width| (id, width)));
            }
            (Op::Constant, &[kind, id, bits]) if self.widths.contains_key(&kind) => {
                self.define(kind, id, [if bits == 1.0_f32.to_bits() { Lane::One } else { Lane::Other }; 4]);
            }
            (Op::Constant, &[_, id, value]) => drop(self.integers.insert(id, value)),
            (Op::ConstantComposite, _) => self.follow(Op::CompositeConstruct, operands),
            _ => {}
        }
    }

    fn follow(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::FunctionParameter, &[_, id]) => {
                self.pointers.insert(id, (id, None));
                self.merge(id, [Lane::Other, Lane::Other, Lane::Other, Lane::Alpha]);
            }
            (Op::Variable, &[kind, id, _]) if self.pointee_widths.contains_key(&kind) => {
                self.pointers.insert(id, (id, None));
                self.merge(id, [Lane::Unset; 4]);
            }
            (Op::AccessChain, &[_, id, base, index]) if self.pointers.get(&base) == Some(&(base, None)) => {
                match self.integers.get(&index).filter(|&&lane| lane < 4) {
                    Some(&lane) => drop(self.pointers.insert(id, (base, Some(lane as usize)))),
                    None => self.merge(base, UNKNOWN),
                }
            }
            (Op::Store, &[pointer, value, ..]) => match self.pointers.get(&pointer) {
                Some(&(variable, None)) => self.merge(variable, self.of(value)),
                Some(&(variable, Some(lane))) => {
                    let mut lanes = [Lane::Unset; 4];
                    lanes[lane] = self.of(value)[0];
                    self.merge(variable, lanes);
                }
                None => {}
            },
            (Op::ReturnValue, &[value]) => {
                self.returned = Some(join(self.returned.unwrap_or([Lane::Unset; 4]), self.of(value)))
            }
            _ => self.follow_value(op, operands),
        }
    }

    fn follow_value(&mut self, op: Op, operands: &[u32]) {
        let pairwise =
            |a: u32, b: u32, with: fn(Lane, Lane) -> Lane| std::array::from_fn(|i| with(self.of(a)[i], self.of(b)[i]));
        let lanes = match (op, operands) {
            (Op::Load, &[_, _, pointer, ..]) => match self.pointers.get(&pointer) {
                Some(&(variable, lane)) => lane.map_or(self.of(variable), |lane| [self.of(variable)[lane]; 4]),
                None => UNKNOWN,
            },
            (Op::CompositeExtract, &[_, _, vector, lane @ 0..4]) => [self.of(vector)[lane as usize]; 4],
            (Op::CompositeConstruct, &[_, _, ref parts @ ..]) => self.concatenated(parts, |lane| lane),
            (Op::VectorShuffle, &[_, _, a, b, ref picks @ ..]) => {
                self.concatenated(&[a, b], |lane| picks.get(lane).map_or(usize::MAX, |&pick| pick as usize))
            }
            (Op::FMul, &[_, _, a, b]) => pairwise(a, b, Lane::times),
            (Op::VectorTimesScalar, &[_, _, vector, scalar]) => {
                self.of(vector).map(|lane| lane.times(self.of(scalar)[0]))
            }
            (Op::Select, &[_, _, _, a, b]) | (Op::ExtInst, &[_, _, _, F_MIX, a, b, _]) => pairwise(a, b, Lane::join),
            _ => {
                // Whatever else is given a pointer may store through it.
                for operand in operands {
                    if let Some(&(variable, _)) = self.pointers.get(operand) {
                        self.merge(variable, UNKNOWN);
                    }
                }
                UNKNOWN
            }
        };
        if let &[kind, id, ..] = operands {
            self.define(kind, id, lanes);
        }
    }

    /// The components of `values` end to end, of which `pick` says which each of the result is.
    fn concatenated(&self, values: &[u32], pick: impl Fn(usize) -> usize) -> Lanes {
        let mut all = Vec::new();
        for value in values {
            let Some(&width) = self.widths.get(value) else { return UNKNOWN };
            all.extend(&self.of(*value)[..width]);
        }
        std::array::from_fn(|lane| all.get(pick(lane)).copied().unwrap_or(Lane::Other))
    }

    fn of(&self, id: u32) -> Lanes {
        self.lanes.get(&id).copied().unwrap_or(UNKNOWN)
    }

    /// Notes a value, if it is a float or a vector of them.
    fn define(&mut self, kind: u32, id: u32, lanes: Lanes) {
        if let Some(&width) = self.widths.get(&kind) {
            self.widths.insert(id, width);
            self.merge(id, lanes);
        }
    }

    fn merge(&mut self, id: u32, lanes: Lanes) {
        let known = self.lanes.entry(id).or_insert([Lane::Unset; 4]);
        let joined = join(*known, lanes);
        self.has_changed |= std::mem::replace(known, joined) != joined;
    }
}

fn join(a: Lanes, b: Lanes) -> Lanes {
    std::array::from_fn(|lane| a[lane].join(b[lane]))
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::gpu::{Shader, Stage};

    fn keeps(body: &str) -> bool {
        let source = format!(
            "#version 450
            layout(location = 0) in vec4 given; layout(location = 0) out vec4 result;
            void spoil(inout vec4 color) {{ color.a = 0.5; }}
            float noise() {{ return fract(given.x * 99.0); }}
            vec4 shade(vec4 c) {{ {body} }}
            void main() {{ result = shade(given); if (result.a < 0.5) discard; }}"
        );
        Shader::from_glsl("test.frag", Stage::Fragment, &source).unwrap().keeps_alpha("shade")
    }

    #[test]
    fn the_usual_ways_of_leaving_alpha_alone_are_proven() {
        for body in [
            "return c;",
            "return c.bgra;",
            "return vec4(c.rgb * noise(), c.a);",
            "c.rgb = c.gbr * 0.5; return c;",
            "c.r = 0.0; c.g += noise(); return c;",
            "return c * vec4(1, 0.5, noise(), 1);",
            "float a = c.a; vec3 grey = vec3(dot(c.rgb, vec3(0.3))); return vec4(grey, a);",
            "return mix(c, vec4(c.aaa, c.a), noise());",
            "if (noise() > 0.5) { return c; } return vec4(1, 0, 0, 1) * c.a;",
            "for (int i = 0; i < 3; i++) { c.rgb *= noise(); } return noise() > 0.2 ? c : c.grba;",
        ] {
            assert!(keeps(body), "{body}");
        }
    }

    #[test]
    fn whatever_could_change_alpha_is_not() {
        for body in [
            "return c * 0.5;",
            "return c.abgr;",
            "return vec4(c.rgb, 1);",
            "return vec4(c.rgb, c.a * c.a);",
            "c.a *= noise(); return c;",
            "c.ga = c.ag; return c;",
            "c[int(noise() * 4.0)] = 0.0; return c;",
            "spoil(c); return c;",
            "modf(c, c); return c;",
            "if (noise() > 0.5) { return vec4(0); } return c;",
            "if (noise() > 0.5) { discard; } return c;",
            "gl_SampleMask[0] = 0; return c;",
            "vec4 d = c; for (int i = 0; i < 3; i++) { c = d; d.a = 0.0; } return c;",
            "vec4 both[2] = vec4[](c, vec4(0)); return both[int(noise() * 2.0)];",
            "return mix(c, vec4(0), noise());",
        ] {
            assert!(!keeps(body), "{body}");
        }
    }
}
