//! The user's fragment shader as a scene. In a window, it is loaded again whenever it is saved.

use std::path::Path;

use ashglow::draw::effects::ShaderEffect;
use ashglow::gpu::{Frame, Image};
use ashglow::window::{Button, Key};
use ashglow::{Bitmap, Error, Extent, Result};

use super::interface::{Builder, Demo, Outputs, Setup, Tick};
use super::screen::{DEFAULT_SIZE, Screen};
use crate::console;
use crate::options::Setting;

const EXTENSIONS: [&str; 6] = ["frag", "glsl", "spv", "fs", "fsh", "shadertoy"];

struct UserShader {
    effect: ShaderEffect,
    image: Image,
    /// The first line of the error, while the file is broken.
    broken: Option<String>,
    screen: Screen,
}

pub fn is_one(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub fn builder(path: &Path) -> Box<Builder> {
    let path = path.to_owned();
    Box::new(move |device, setup: &Setup| {
        let mut effect = ShaderEffect::open(device, &path)?;
        effect.history_format = setup.options.history.unwrap_or(effect.history_format);
        for Setting { name, values } in &setup.options.set {
            effect.set(name, values).map_err(|error| Error::Shader(format!("--set {name}: {error}")))?;
        }
        let black = Bitmap::from_fn(Extent::new(1, 1), |_, _| [0, 0, 0, 255]);
        let image = Image::from_bitmap(device, "image", setup.image.as_ref().unwrap_or(&black))?;
        let screen = Screen::new(device, setup.size_or(DEFAULT_SIZE))?;
        Ok(Box::new(UserShader { effect, image, broken: None, screen }))
    })
}

impl Demo for UserShader {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        if let Some(input) = tick.input {
            match self.effect.reload() {
                Ok(false) => {}
                Ok(true) => {
                    console::note("reloaded the shader");
                    self.broken = None;
                }
                Err(error) => {
                    console::note(format_args!("{error}\nthe last good shader keeps running"));
                    self.broken = error.to_string().lines().next().map(String::from);
                }
            }
            self.effect.set_mouse(input.cursor, input.down(Button::Left));
        }
        if tick.pressed(Key::KeyR) {
            self.effect.restart(frame);
        }
        self.screen.show(frame, &self.effect.after(tick.delta), &self.image)
    }

    fn outputs(&self) -> Outputs {
        self.screen.outputs(&[])
    }

    fn resize(&mut self, _: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.screen.resize(extent)
    }

    fn status(&self, _: Option<i32>) -> Option<String> {
        Some(self.broken.clone().unwrap_or("save the file to reload it; R starts again".into()))
    }
}
