//! The user's own fragment shader as an effect.

mod dialect;
mod program;
mod uniforms;

use std::path::PathBuf;

use glam::Vec2;
use smallvec::{SmallVec, smallvec};

use self::program::{Feed, Program};
use self::uniforms::{Playback, Pointer, Settings};
use super::chain::Pass;
use super::history::History;
use super::{Chain, Effect, check_amount};
use crate::Result;
use crate::gpu::{
    Binding, Device, Draw, Format, Frame, Image, ImageDesc, PassDesc, Resize, Sampler, Shader, ShaderFile, Staged,
    Step, Use, Wrap, built_in,
};

/// A fragment shader of your own, applied like any other effect. It asks for what it needs by name.
///
/// | Declare | To get |
/// |---|---|
/// | `in vec2 uv` | The place in the target, from (0, 0) at the top left to (1, 1) |
/// | `sampler2D source` or `image` | The picture that the effect is applied to |
/// | `sampler2D previous`, `previous2`, … `previous15` | Its own earlier results, zero at first |
/// | `float time`, `float delta`, `int frame` | Seconds and frames since its first, and seconds since its last |
/// | `vec2 size`, `vec3 mouse` | The target's size, and the pointer with 1 in `z` while it is down |
/// | Any other scalar or vector uniform | What [`set`](Self::set) gave it, or else its initial value, or zero |
///
/// Uniforms may be loose, in blocks or in push constants, with or without `layout`. A shader with Shadertoy's
/// `mainImage` runs unchanged, with `iChannel0` as its previous frame and `iChannel1` as the source.
///
/// ```
/// use ashglow::draw::effects::{Chain, ShaderEffect};
/// # use ashglow::gpu::{Device, DeviceDesc, Format, Image, ImageDesc, Queue, QueueDesc};
/// # let device = Device::new(&DeviceDesc::default())?;
/// # let mut queue = Queue::new(&device, &QueueDesc::default())?;
/// # let picture = Image::new(&device, &ImageDesc::new("picture", ashglow::Extent::new(8, 8), Format::Rgba8))?;
///
/// let mut echo = ShaderEffect::from_glsl(&device, "echo", "
///     uniform sampler2D source, previous;
///     uniform float zoom = 0.99;
///     in vec2 uv;
///     out vec4 color;
///     void main() { color = max(texture(source, uv), 0.9 * texture(previous, mix(vec2(0.5), uv, zoom))); }
/// ")?;
/// echo.set("zoom", &[0.97])?;
///
/// let (mut chain, mut frame) = (Chain::new(), queue.begin_frame()?);
/// chain.apply(&mut frame, &[&echo.after(1.0 / 60.0)], &picture, &picture)?;
/// frame.submit()?;
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Debug)]
pub struct ShaderEffect {
    /// What its earlier frames are kept in. The default is [`Format::Rgba32Float`]; a smaller one is quicker. Changing
    /// it clears them.
    pub history_format: Format,
    program: Program,
    file: Option<ShaderFile>,
    settings: Settings,
    pointer: Pointer,
    /// The time and the number of the last frame, if there was one.
    clock: Staged<Option<(f64, u32)>>,
    history: History,
    blank: Image,
}

impl ShaderEffect {
    /// Loads a GLSL or `.spv` file, which [`reload`](Self::reload) then watches.
    pub fn open(device: &Device, path: impl Into<PathBuf>) -> Result<Self> {
        let mut file = ShaderFile::new(path);
        let blank = program::blank(device)?;
        Ok(Self::with(Program::load(device, &mut file, &blank)?, Some(file), blank))
    }

    /// Compiles GLSL. An error has `label`, the line and the compiler's words.
    pub fn from_glsl(device: &Device, label: &str, source: &str) -> Result<Self> {
        let blank = program::blank(device)?;
        Ok(Self::with(Program::compile(device, &Shader::preprocess_glsl(label, source)?, label, &blank)?, None, blank))
    }

    /// Uses a compiled fragment shader. It must still have its names.
    pub fn new(device: &Device, shader: &Shader) -> Result<Self> {
        let blank = program::blank(device)?;
        Ok(Self::with(Program::new(device, shader.clone(), false, &blank)?, None, blank))
    }

    fn with(program: Program, file: Option<ShaderFile>, blank: Image) -> Self {
        Self {
            history_format: blank.format(),
            program,
            file,
            settings: Settings::default(),
            pointer: Pointer::default(),
            clock: Staged::default(),
            history: History::default(),
            blank,
        }
    }

    /// Sets a uniform, with one number for each of its components. An error names the uniforms that there are.
    pub fn set<T: Copy + Into<f64>>(&mut self, name: &str, values: &[T]) -> Result<()> {
        self.settings.set(&self.program.shader, name, values.iter().map(|&value| value.into()))
    }

    /// Says where the pointer is, in pixels from the target's top left, and whether it is down. Call it once a frame.
    pub fn set_mouse(&mut self, position: impl Into<Vec2>, down: bool) {
        let position = position.into();
        let just_pressed = down && !self.pointer.down;
        let drag = match self.pointer.drag {
            _ if just_pressed => Some([position; 2]),
            Some([start, _]) if down => Some([start, position]),
            ended => ended,
        };
        self.pointer = Pointer { position, down, drag, just_pressed };
    }

    /// Loads the file again if it, or one that it includes, has changed, and says whether it did. It is cheap enough
    /// to call on every frame.
    ///
    /// The history, the clock and what was set all carry over. If the new shader is broken, the error comes once, and
    /// the last good shader stays.
    pub fn reload(&mut self) -> Result<bool> {
        let Some(file) = self.file.as_mut().filter(|file| file.changed()) else { return Ok(false) };
        self.program = Program::load(self.blank.device(), file, &self.blank)?;
        Ok(true)
    }

    /// Forgets its earlier frames, and puts its clock back to zero.
    pub fn restart(&self, frame: &Frame<'_>) {
        self.history.forget(frame);
        self.clock.set(frame, None);
    }

    /// The effect for a frame that comes `delta` seconds after the one before. Applied by itself, its time stands still.
    pub fn after(&self, delta: f32) -> impl Effect + '_ {
        Timed(self, delta)
    }

    fn draw(
        &self,
        frame: &mut Frame<'_>,
        source: &Image,
        step: Option<&Step>,
        target: &Image,
        moment: &Playback,
    ) -> Result<()> {
        let Program { shader, pipeline, feeds, webgl } = &self.program;
        let block = |(size, fields): (u32, &[_])| {
            let mut bytes: SmallVec<[u8; 256]> = smallvec![0; size.next_multiple_of(4) as usize];
            self.settings.fill(&mut bytes, fields, moment);
            bytes
        };
        let mut bindings = SmallVec::<[Binding<'_>; 64]>::new();
        let mut uses = SmallVec::<[Use<'_>; 16]>::new();
        for &(number, feed) in feeds {
            let binding = match (feed, step) {
                (Feed::Uniforms, _) => frame.upload(&block(shader.uniforms(number).unwrap_or_default()))?.into(),
                (Feed::Source, _) if *webgl => {
                    Binding::Sampled(source, Sampler { wrap: Wrap::Repeat, ..Sampler::LINEAR })
                }
                (Feed::Source, _) => source.sampled(),
                (Feed::Past(age), Some(step)) => step.past(age)?.sampled(),
                _ => self.blank.sampled(),
            };
            if let Binding::Sampled(image, _) = binding {
                uses.push(Use::sampled(image));
            }
            bindings.resize(bindings.len().max(number as usize + 1), Binding::None);
            bindings[number as usize] = binding;
        }
        let draw = Draw { bindings: &bindings, push: &block(shader.push_constants()), ..Draw::vertices(3) };
        // The target is cleared first, since the shader may discard.
        frame.pass(&PassDesc { uses: &uses, ..PassDesc::new("user's shader", target) }, |pass| {
            pass.draw(pipeline, &draw)
        })
    }
}

impl Effect for ShaderEffect {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        Timed(self, 0.0).record(frame, chain, source, target)
    }
}

struct Timed<'a>(&'a ShaderEffect, f32);

impl Effect for Timed<'_> {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        let Self(effect, delta) = *self;
        check_amount("the time since the last frame", delta)?;
        let program = &effect.program;
        let size = target.extent();
        let linear_light = source.is_linear_light();
        let advance = |(time, number): (f64, u32)| (time + f64::from(delta), number.wrapping_add(1));
        let (time, number) = effect.clock.get().map_or((0.0, 0), advance);
        let moment = Playback {
            time,
            delta,
            frame: number,
            size,
            source_size: source.extent(),
            pointer: effect.pointer,
            from_bottom: program.webgl,
        };
        frame.scope("shader", |frame| {
            // A WebGL shader works upside down throughout, and only what goes in and comes out is turned over. Then
            // `gl_FragCoord`, `texelFetch` and `dFdy` all agree with what it expects, and no line of it need change.
            let mut turned = None;
            if program.webgl && program.reads_source() {
                let image = turned.insert(chain.lend(frame, source.extent(), source.format(), linear_light)?);
                turn_over(frame, chain, source, image, false)?;
            }
            let run = |frame: &mut Frame<'_>, chain: &mut Chain, step: Option<&Step>, result: &Image| {
                effect.draw(frame, turned.as_deref().unwrap_or(source), step, result, &moment)?;
                match program.webgl {
                    true => turn_over(frame, chain, result, target, true),
                    false if result != target => chain.copy(frame, result, target),
                    false => Ok(()),
                }
            };
            if program.past() > 0 {
                let desc = ImageDesc { linear_light, ..ImageDesc::new("shader", size, effect.history_format) };
                effect.history.step(frame, &desc, program.past() + 1, Resize::default(), |frame, ring, _| {
                    let step = ring.latest();
                    run(frame, chain, Some(&step), step.target())
                })?;
            } else if program.webgl || linear_light != target.is_linear_light() {
                let format =
                    if linear_light == target.is_linear_light() { target.format() } else { Format::Rgba16Float };
                let scratch = chain.lend(frame, size, format, linear_light)?;
                run(frame, chain, None, &scratch)?;
            } else {
                run(frame, chain, None, target)?;
            }
            effect.clock.set(frame, Some((time, number)));
            Ok(())
        })
    }
}

fn turn_over(frame: &mut Frame<'_>, chain: &mut Chain, from: &Image, to: &Image, outwards: bool) -> Result<()> {
    let inputs = &[from.nearest()];
    let pass = Pass::new("turn over", built_in!("effects/turn_over.frag")?, inputs);
    chain.draw(frame, &Pass { variant: outwards.into(), ..pass }, to)
}
