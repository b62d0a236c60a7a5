//! A shader's inputs and outputs, location by location.

use super::interface::{Location, Scalar};
use super::module::Variable;
use super::types::{Decorations, Type};

/// More than any device allows, so that a huge array is not spelled out.
const MOST_LOCATIONS: u32 = 256;
const LOCATION_BITS: u32 = 128;

/// Adds the locations of an input or an output to `all`. A built-in has none.
pub(super) fn add_locations(variable: &Variable, all: &mut Vec<Location>) -> Result<(), String> {
    let mut walk = Walk { variable, next: 0, steps: 0, all };
    walk.decorated(&variable.ty, &variable.decorations)
}

/// The size of a built-in, or of a block of them.
pub(super) fn built_in_bytes(variable: &Variable) -> u32 {
    let bytes = |ty: &Type, decorations: &Decorations| decorations.built_in.map_or(0, |_| ty.bytes(decorations));
    match &*variable.ty {
        Type::Struct { members, .. } => {
            members.iter().map(|member| bytes(&member.ty, &member.decorations)).fold(0, u32::saturating_add)
        }
        ty => bytes(ty, &variable.decorations),
    }
}

struct Walk<'a> {
    variable: &'a Variable,
    next: u32,
    /// The array elements so far. One of empty structs takes no location, and must end all the same.
    steps: u32,
    all: &'a mut Vec<Location>,
}

impl Walk<'_> {
    fn decorated(&mut self, ty: &Type, decorations: &Decorations) -> Result<(), String> {
        if decorations.built_in.is_some() {
            return Ok(());
        }
        self.next = decorations.location.unwrap_or(self.next);
        self.parts(ty, decorations.component.unwrap_or(0))
    }

    fn parts(&mut self, ty: &Type, component: u32) -> Result<(), String> {
        match *ty {
            Type::Vector(scalar, count) => self.vector(scalar, count, component),
            Type::Matrix { scalar, rows, columns } => (0..columns).try_for_each(|_| self.vector(scalar, rows, 0)),
            Type::Array { ref element, length, .. } => (0..length.unwrap_or(0)).try_for_each(|_| {
                self.steps += 1;
                self.check_count()?;
                self.parts(element, component)
            }),
            Type::Struct { ref members, .. } => {
                members.iter().try_for_each(|member| self.decorated(&member.ty, &member.decorations))
            }
            _ => Ok(()),
        }
    }

    fn vector(&mut self, scalar: Scalar, components: u32, first_component: u32) -> Result<(), String> {
        self.check_count()?;
        self.all.push(Location {
            location: self.next,
            first_component,
            blend_source: self.variable.decorations.index.unwrap_or(0),
            name: self.variable.name.clone(),
            numeric: scalar.numeric,
            bits: scalar.bits,
            components,
        });
        self.next += (scalar.bits * components).div_ceil(LOCATION_BITS);
        Ok(())
    }

    fn check_count(&self) -> Result<(), String> {
        if self.next.max(self.steps) >= MOST_LOCATIONS {
            return Err(format!("'{}' reaches location {MOST_LOCATIONS}, which no device has", self.variable.name));
        }
        Ok(())
    }
}
