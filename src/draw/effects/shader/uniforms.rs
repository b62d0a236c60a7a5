//! The values of a shader's uniforms: those that it is given by name, and those that the user sets.

use glam::Vec2;

use crate::error::{ensure, misuse};
use crate::gpu::{Field, Numeric, Shader};
use crate::{Extent, Result};

/// A uniform that has a default comes with a flag, whose name is this and then its own.
pub(super) const OVERRIDDEN: &str = "ashglow_overridden";

/// The pointer, in pixels from the top left.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pointer {
    pub position: Vec2,
    pub down: bool,
    /// Where the last drag began and where it got to.
    pub drag: Option<[Vec2; 2]>,
    pub just_pressed: bool,
}

/// What a shader is told about one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Playback {
    pub time: f64,
    pub delta: f32,
    pub frame: u32,
    pub size: Extent,
    pub source_size: Extent,
    pub pointer: Pointer,
    pub from_bottom: bool,
}

impl Playback {
    /// The value of a built-in input, if `field` has the name and the shape of one.
    fn input(&self, field: &Field) -> Option<[f64; 4]> {
        let size = self.size.as_vec2();
        let Pointer { position, down, drag, just_pressed } = self.pointer;
        let place = |at: Vec2| if self.from_bottom { Vec2::new(at.x, size.y - at.y) } else { at };
        let sign = |positive: bool| if positive { 1.0 } else { -1.0 };
        let vector = |xy: Vec2, z: f32, w: f32| [xy.x, xy.y, z, w].map(f64::from);
        Some(match (field.name.as_str(), field.components) {
            ("time" | "iTime" | "u_time", 1) => [self.time; 4],
            ("delta" | "iTimeDelta", 1) => [self.delta.into(); 4],
            ("iFrameRate", 1) => [if self.delta > 0.0 { self.delta.recip().into() } else { 0.0 }; 4],
            ("frame" | "iFrame", 1) => [self.frame.into(); 4],
            ("size" | "resolution" | "iResolution" | "u_resolution" | "ashglow_size", 2..) => vector(size, 1.0, 0.0),
            ("ashglow_source_size", _) => vector(self.source_size.as_vec2(), 1.0, 0.0),
            ("mouse" | "u_mouse", 2..) => vector(place(position), down.into(), 0.0),
            ("iMouse", 2..) => drag.map_or([0.0; 4], |drag| {
                let [start, now] = drag.map(place);
                vector(now, start.x * sign(down), start.y * sign(just_pressed))
            }),
            // A fixed day, so that a render repeats.
            ("iDate", 4) => [2000.0, 0.0, 1.0, self.time],
            _ => return None,
        })
    }
}

/// The values that the user has set. They outlast a reload, and apply wherever the name and the type still fit.
#[derive(Debug, Default)]
pub(super) struct Settings(Vec<(String, Vec<f64>)>);

impl Settings {
    pub fn set(&mut self, shader: &Shader, name: &str, values: impl Iterator<Item = f64> + Clone) -> Result<()> {
        let label = shader.label();
        let Some(field) = fields(shader).find(|field| field.name == name) else {
            let own =
                fields(shader).filter(|field| Playback::default().input(field).is_none() || has_default(shader, field));
            let own: Vec<String> = own.map(|field| format!("{} {}", type_name(field), field.name)).collect();
            return Err(match own.is_empty() {
                true => misuse!(Binding, "{label} has no uniform '{name}'; declare it, as in `uniform float {name};`"),
                false => misuse!(Binding, "{label} has no uniform '{name}'; it has {}", own.join(", ")),
            });
        };
        let (given, needed) = (values.clone().count(), field.components as usize);
        ensure!(
            given == needed,
            Value,
            "'{name}' in {label} is {}, which takes {needed} number(s), not {given}",
            type_name(field)
        );
        if let Some(value) = values.clone().find(|&value| !fits(field.numeric, value)) {
            return Err(misuse!(Value, "'{name}' in {label} is {}, which cannot hold {value}", type_name(field)));
        }
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, known)) => {
                known.clear();
                known.extend(values);
            }
            None => self.0.push((name.into(), values.collect())),
        }
        Ok(())
    }

    fn get(&self, field: &Field) -> Option<&[f64]> {
        let (_, values) = self.0.iter().find(|(name, _)| *name == field.name)?;
        let fit = values.len() == field.components as usize && values.iter().all(|&value| fits(field.numeric, value));
        fit.then_some(values)
    }

    /// Fills one block. What has no value is zero.
    pub fn fill(&self, block: &mut [u8], fields: &[Field], moment: &Playback) {
        block.fill(0);
        for field in fields {
            let input = match field.name.strip_prefix(OVERRIDDEN) {
                Some(name) => fields.iter().any(|own| own.name == name && self.get(own).is_some()).then_some([1.0; 4]),
                None => moment.input(field),
            };
            let Some(values) = self.get(field).or(input.as_ref().map(|input| &input[..])) else { continue };
            let words = block[field.offset as usize..].as_chunks_mut().0;
            for (word, &value) in words.iter_mut().zip(values).take(field.components as usize) {
                *word = match field.numeric {
                    Numeric::Float => (value as f32).to_ne_bytes(),
                    Numeric::Int => (value as i32).to_ne_bytes(),
                    Numeric::Uint => (value as u32).to_ne_bytes(),
                };
            }
        }
    }
}

fn all_fields(shader: &Shader) -> impl Iterator<Item = &Field> {
    let blocks = shader.bindings().filter_map(|(binding, _)| shader.uniforms(binding));
    blocks.chain([shader.push_constants()]).flat_map(|(_, fields)| fields)
}

fn fields(shader: &Shader) -> impl Iterator<Item = &Field> {
    all_fields(shader).filter(|field| !field.name.is_empty() && !field.name.starts_with(OVERRIDDEN))
}

fn has_default(shader: &Shader, field: &Field) -> bool {
    all_fields(shader).any(|flag| flag.name.strip_prefix(OVERRIDDEN) == Some(&field.name))
}

fn fits(numeric: Numeric, value: f64) -> bool {
    match numeric {
        Numeric::Float => (value as f32).is_finite(),
        Numeric::Int => f64::from(value as i32) == value,
        Numeric::Uint => f64::from(value as u32) == value,
    }
}

/// SPIR-V stores a `bool` as a `uint`.
fn type_name(field: &Field) -> String {
    let (scalar, prefix) = match field.numeric {
        Numeric::Float => ("float", ""),
        Numeric::Int => ("int", "i"),
        Numeric::Uint => ("uint or bool", "u"),
    };
    if field.components == 1 { scalar.into() } else { format!("{prefix}vec{}", field.components) }
}
