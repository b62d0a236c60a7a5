//! A painter's palettes and gradients, as the rows that shaders/include/ashglow/finish.glsl reads.

use std::sync::atomic::{AtomicU32, Ordering};

use half::f16;

use crate::draw::sprite::{Gradient, LookupKey, Palette, pack_pair};
use crate::error::{ensure, misuse};
use crate::{Bitmap, Color, Error, Extent, Result};

/// The most colours that one palette swaps.
const MOST_SWAPS: usize = 1024;
/// The multipliers that are tried before a palette gets twice the buckets.
const TRIES: u32 = 64;
/// Stops that are nearer than this make a hard edge.
const NARROWEST_RAMP: f32 = 1e-6;

static SERIALS: AtomicU32 = AtomicU32::new(1);

/// A palette or a gradient.
#[derive(Debug)]
pub(crate) struct Lookup {
    /// Those of a palette are the buckets of a hash table, each with two premultiplied colours and what they become. Each
    /// of a gradient's is a stop: the offset from which its colour fades in, one over how long that takes, and the
    /// colour, premultiplied and in half floats. A long gradient has an [index](index_of) before those.
    pub rows: Vec<[u32; 4]>,
    /// A colour's bucket is in the high bits of its product with this.
    pub multiplier: u32,
    /// It leaves an opaque pixel opaque.
    pub is_opaque: bool,
}

#[derive(Default)]
pub(crate) struct Lookups {
    /// Each with its serial.
    slots: Vec<Option<(u32, Lookup)>>,
    free: Vec<u32>,
}

impl Lookups {
    pub fn add_palette(&mut self, swaps: &[(Color, Color)]) -> Result<Palette> {
        Ok(Palette(self.insert(Lookup::palette(swaps)?)))
    }

    pub fn update_palette(&mut self, palette: &Palette, swaps: &[(Color, Color)]) -> Result<()> {
        self.check(palette.0, "palette")?;
        self.slots[palette.0.slot as usize] = Some((palette.0.serial, Lookup::palette(swaps)?));
        Ok(())
    }

    pub fn add_gradient(&mut self, stops: &[(f32, Color)]) -> Result<Gradient> {
        Ok(Gradient { key: self.insert(Lookup::gradient(stops)?), stops: stops.len() })
    }

    pub fn update_gradient(&mut self, gradient: &Gradient, stops: &[(f32, Color)]) -> Result<()> {
        self.check(gradient.key, "gradient")?;
        let [own, given] = [gradient.stops, stops.len()];
        ensure!(given == own, SizeMismatch, "the gradient has {own} stops, not {given}; add another gradient");
        self.slots[gradient.key.slot as usize] = Some((gradient.key.serial, Lookup::gradient(stops)?));
        Ok(())
    }

    /// `kind` is what an error calls it.
    pub fn remove(&mut self, key: LookupKey, kind: &str) -> Result<()> {
        self.check(key, kind)?;
        self.slots[key.slot as usize] = None;
        self.free.push(key.slot);
        Ok(())
    }

    /// `None` if it was removed, or is another painter's.
    #[inline]
    pub fn get(&self, key: LookupKey) -> Option<&Lookup> {
        let (serial, lookup) = self.slots.get(key.slot as usize)?.as_ref()?;
        (*serial == key.serial).then_some(lookup)
    }

    /// One more than the greatest slot.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    fn check(&self, key: LookupKey, kind: &str) -> Result<()> {
        self.get(key).map(drop).ok_or_else(|| misuse!(Stale, "the {kind} was removed, or is another painter's"))
    }

    fn insert(&mut self, lookup: Lookup) -> LookupKey {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let serial = SERIALS.fetch_add(1, Ordering::Relaxed).max(1);
        self.slots[slot as usize] = Some((serial, lookup));
        LookupKey { slot, serial }
    }
}

impl Lookup {
    fn palette(swaps: &[(Color, Color)]) -> Result<Self> {
        if swaps.len() > MOST_SWAPS {
            return Err(Error::Limit(format!("a palette swaps at most {MOST_SWAPS} colours, not {}", swaps.len())));
        }
        // Through a bitmap, so that they are rounded just as texels are.
        let color_at = |x: u32, y: u32| <[Color; 2]>::from(swaps[y as usize])[x as usize].to_bytes();
        let colors = Bitmap::from_fn(Extent::new(2, swaps.len() as u32), color_at);
        let texels: Vec<u32> = colors.premultiplied().map(u32::from_le_bytes).collect();
        let mut pairs = texels.as_chunks::<2>().0.to_vec();
        // Indexed art lists its transparent colour too, and often pads its palette with repeats.
        pairs.retain(|&[from, _]| from != 0);
        pairs.sort_by_key(|&[from, _]| from);
        pairs.dedup_by_key(|&mut [from, _]| from);

        let alpha = |color: u32| color.to_le_bytes()[3];
        let is_opaque = pairs.iter().all(|&[from, to]| alpha(from) < u8::MAX || alpha(to) == u8::MAX);
        let mut buckets = pairs.len().next_power_of_two().max(2);
        let mut multiplier = 1_u32;
        loop {
            for _ in 0..TRIES {
                // A linear congruential generator, whose odd numbers stay odd.
                multiplier = multiplier.wrapping_mul(0x2c92_77b5).wrapping_add(0x9e37_79b8);
                if let Some(rows) = hash_table(&pairs, buckets, multiplier) {
                    return Ok(Self { rows, multiplier, is_opaque });
                }
            }
            buckets *= 2;
        }
    }

    fn gradient(stops: &[(f32, Color)]) -> Result<Self> {
        ensure!(!stops.is_empty(), Empty, "a gradient needs at least one stop");
        if stops.len() > Gradient::MAX_STOPS {
            let most = Gradient::MAX_STOPS;
            return Err(Error::Limit(format!("a gradient has at most {most} stops, not {}", stops.len())));
        }
        let mut rows = Vec::new();
        let mut start = stops[0].0;
        for (index, &(offset, color)) in stops.iter().enumerate() {
            let components = color.with_alpha(color.a.clamp(0.0, 1.0)).premultiplied();
            let is_finite = offset.is_finite() && components.iter().all(|component| component.is_finite());
            ensure!(
                is_finite,
                Value,
                "stop {index} of a gradient is {color:?} at {offset}; its numbers must be finite"
            );
            ensure!(
                offset >= start,
                Order,
                "stop {index} of a gradient is at {offset}, before {start}; put them in order"
            );
            let to_half = |component: f32| f16::from_f32(component.clamp(0.0, f16::MAX.into())).to_bits().into();
            let [r, g, b, a] = components.map(to_half);
            let steepness = (offset - start).max(NARROWEST_RAMP).recip();
            rows.push([start.to_bits(), steepness.to_bits(), pack_pair([r, g]), pack_pair([b, a])]);
            start = offset;
        }
        if stops.len() > Gradient::SHORT {
            rows.splice(..0, index_of(&rows));
        }
        // Shaders always take this many. One that never fades in changes nothing.
        rows.resize(rows.len().max(Gradient::SHORT), [0; 4]);
        Ok(Self { rows, multiplier: 0, is_opaque: stops.iter().all(|(_, color)| color.a >= 1.0) })
    }
}

/// Two rows with the offset at which every fourth stop starts to fade in, and then eight with that of every stop.
fn index_of(stops: &[[u32; 4]]) -> Vec<[u32; 4]> {
    let starts = (0..Gradient::MAX_STOPS).map(|index| stops.get(index).map_or(f32::MAX.to_bits(), |stop| stop[0]));
    let words: Vec<u32> = starts.clone().step_by(4).chain(starts).collect();
    words.as_chunks().0.to_vec()
}

/// `None` if more than two colours fall in one bucket. An empty place swaps transparent for itself.
fn hash_table(pairs: &[[u32; 2]], buckets: usize, multiplier: u32) -> Option<Vec<[u32; 4]>> {
    let mut rows = vec![[[0; 2]; 2]; buckets];
    for &pair in pairs {
        let bucket = pair[0].wrapping_mul(multiplier) >> (u32::BITS - buckets.ilog2());
        *rows[bucket as usize].iter_mut().find(|[from, _]| *from == 0)? = pair;
    }
    Some(bytemuck::cast_vec(rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_colour_of_a_palette_is_in_its_bucket_and_the_table_stays_small() {
        let mut rng = fastrand::Rng::with_seed(5);
        for (count, most_rows) in [(0, 2), (1, 2), (16, 32), (256, 2048), (MOST_SWAPS, 16_384)] {
            let swaps: Vec<_> = (0..count as u32).map(|index| [(index << 14) | rng.u32(..1 << 14), index]).collect();
            let colors: Vec<_> = swaps.iter().map(|swap| swap.map(Color::hex).into()).collect();
            let Lookup { rows, multiplier, .. } = Lookup::palette(&colors).unwrap();
            assert!(rows.len() <= most_rows, "{count} colours take {} rows", rows.len());
            for swap in swaps {
                let pair = swap.map(|hex| u32::from_le_bytes(Color::hex(hex).to_bytes()));
                let bucket = rows[(pair[0].wrapping_mul(multiplier) >> (32 - rows.len().ilog2())) as usize];
                assert!(bucket.as_chunks().0.contains(&pair));
            }
        }
    }
}
