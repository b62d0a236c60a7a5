//! The scene that is running, with its clock, and the images of it that can be looked at.

use std::collections::VecDeque;
use std::path::Path;
use std::task::Poll;

use ashglow::Result;
use ashglow::draw::Pick;
use ashglow::gpu::{Device, Format, Frame, Image};
use ashglow::window::gui::ImageView;
use ashglow::window::{Host, Input};

use crate::options::SceneOptions;
use crate::scenes::{Demo, Outputs, Recipe, Tick};

pub struct Stage {
    /// A built-in name, or a file's path.
    pub name: String,
    pub options: SceneOptions,
    pub scene: Box<dyn Demo>,
    pub steps: u64,
    /// The id under the cursor.
    pub hovered: Option<i32>,
    /// The index of the layer that fills the window.
    pub viewed: usize,
    time: f64,
    picks: VecDeque<Pick>,
}

/// An attachment or a history image.
pub struct Layer {
    pub name: String,
    pub image: Image,
    stencil: bool,
    levels: [f32; 2],
}

impl Layer {
    pub fn view(&self) -> ImageView {
        if self.stencil { ImageView::stencil(&self.image) } else { ImageView::new(&self.image).levels(self.levels) }
    }
}

/// A scene's name without its folder.
pub fn short_name(name: &str) -> &str {
    Path::new(name).file_name().and_then(|name| name.to_str()).unwrap_or(name)
}

impl Stage {
    pub fn new(name: &str, recipe: &Recipe, device: &Device) -> Result<Self> {
        let (name, options, scene) = (name.to_owned(), recipe.setup.options.clone(), recipe.build(device)?);
        Ok(Self { name, options, scene, steps: 0, hovered: None, viewed: 0, time: 0.0, picks: VecDeque::new() })
    }

    /// Moves on by `--fps`'s step if there is one, and otherwise by `seconds`.
    pub fn step(&mut self, frame: &mut Frame<'_>, host: &Host, seconds: f32) -> Result<()> {
        (self.time, self.steps) = (self.time + f64::from(seconds), self.steps + 1);
        // A sum of steps would drift from the times that `render` uses.
        let tick = match self.options.fps {
            Some(_) => Tick::fixed(self.steps, &self.options),
            None => Tick { time: self.time, delta: seconds, input: None },
        };
        self.scene.resize(frame, host.extent)?;
        self.scene.step(frame, &Tick { input: Some(&host.input), ..tick })
    }

    /// Takes the answers that have come, and asks what is under the cursor now.
    pub fn pick(&mut self, frame: &mut Frame<'_>, input: &Input) -> Result<()> {
        while let Some(Poll::Ready(hit)) = self.picks.front().map(Pick::poll).transpose()? {
            self.hovered = hit.map(|hit| hit.id);
            self.picks.pop_front();
        }
        match self.scene.outputs().ids.filter(|_| input.hovering) {
            Some(ids) => self.picks.push_back(Pick::at(frame, &ids, input.cursor)?),
            None => (self.hovered, self.picks) = (None, VecDeque::new()),
        }
        Ok(())
    }

    /// "none" or a number, if the scene has ids.
    pub fn id_text(&self) -> Option<String> {
        self.scene.outputs().ids.map(|_| self.hovered.map_or("none".into(), |id| id.to_string()))
    }

    /// Each image once, from the picture on. An index keeps its meaning from step to step.
    pub fn layers(&self) -> Vec<Layer> {
        let Outputs { colors, ids, depth, others } = self.scene.outputs();
        let layer = |name: &str, image: Image| Layer { name: name.into(), image, stencil: false, levels: [0.0, 1.0] };
        let stencil = depth.clone().filter(|depth| depth.format() == Format::DepthStencil);
        let mut all = vec![layer("picture", self.scene.shown())];
        all.extend(colors.into_iter().enumerate().map(|(index, color)| layer(&format!("color{index}"), color)));
        all.extend(ids.map(|ids| layer("ids", ids)).into_iter().chain(depth.map(|depth| layer("depth", depth))));
        all.extend(stencil.map(|image| Layer { stencil: true, ..layer("stencil", image) }));
        for (index, image) in others.iter().enumerate() {
            // The images of a ring take turns, so each is named by its age rather than by its own label.
            let name = match ring_of(image) {
                Some(ring) => match others[..index].iter().filter(|newer| ring_of(newer) == Some(ring)).count() {
                    0 => ring.to_owned(),
                    age => format!("{ring} -{age}"),
                },
                None => image.label().trim_end_matches(".color0").to_owned(),
            };
            all.push(Layer { levels: self.scene.levels(), ..layer(&name, image.clone()) });
        }
        all.into_iter().fold(Vec::new(), |mut kept: Vec<Layer>, layer| {
            if layer.stencil || kept.iter().all(|known| known.image != layer.image) {
                kept.push(layer);
            }
            kept
        })
    }
}

/// The name of the ping-pong that `image` is a part of.
fn ring_of(image: &Image) -> Option<&str> {
    image.label().split_once('[').map(|(ring, _)| ring)
}
