//! The scene that is running, with its clock, and the images of it that can be looked at.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::task::Poll;

use ashglow::Result;
use ashglow::draw::Pick;
use ashglow::gpu::{Device, Format, Frame, Image};
use ashglow::window::gui::ImageView;
use ashglow::window::{Host, Input};

use crate::options::SceneOptions;
use crate::scenes::{Demo, Outputs, Recipe, Tick};

pub struct LiveScene {
    /// A built-in name, or a file's path.
    pub name: PathBuf,
    pub options: SceneOptions,
    pub scene: Box<dyn Demo>,
    pub steps: u64,
    /// The id under the cursor.
    pub hovered: Option<i32>,
    /// The index of the image that fills the window.
    pub viewed: usize,
    time: f64,
    picks: VecDeque<Pick>,
}

/// An attachment or a history image.
pub struct Viewable {
    pub name: String,
    pub image: Image,
    stencil: bool,
    levels: [f32; 2],
}

impl Viewable {
    pub fn view(&self) -> ImageView {
        if self.stencil { ImageView::stencil(&self.image) } else { ImageView::new(&self.image).levels(self.levels) }
    }
}

/// A scene's name without its folder.
pub fn short_name(name: &Path) -> Cow<'_, str> {
    name.file_name().unwrap_or(name.as_os_str()).to_string_lossy()
}

impl LiveScene {
    pub fn new(name: &Path, recipe: &Recipe, device: &Device) -> Result<Self> {
        let name = name.to_owned();
        let options = recipe.setup.options.clone();
        let scene = recipe.build(device)?;
        Ok(Self { name, options, scene, steps: 0, hovered: None, viewed: 0, time: 0.0, picks: VecDeque::new() })
    }

    /// Moves on by `--fps`'s step if there is one, and otherwise by `seconds`.
    pub fn step(&mut self, frame: &mut Frame<'_>, host: &Host, seconds: f32) -> Result<()> {
        self.time += f64::from(seconds);
        self.steps += 1;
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
            None => {
                self.hovered = None;
                self.picks.clear();
            }
        }
        Ok(())
    }

    /// "none" or a number, if the scene has ids.
    pub fn id_text(&self) -> Option<String> {
        self.scene.outputs().ids.map(|_| self.hovered.map_or("none".into(), |id| id.to_string()))
    }

    /// Each image once, from the picture on. An index keeps its meaning from step to step.
    pub fn viewables(&self) -> Vec<Viewable> {
        let Outputs { colors, ids, depth, others } = self.scene.outputs();
        let viewable =
            |name: &str, image: Image| Viewable { name: name.into(), image, stencil: false, levels: [0.0, 1.0] };
        let stencil = depth.clone().filter(|depth| depth.format() == Format::DepthStencil);
        let mut all = vec![viewable("picture", self.scene.shown())];
        all.extend(colors.into_iter().enumerate().map(|(index, color)| viewable(&format!("color{index}"), color)));
        all.extend(ids.map(|ids| viewable("ids", ids)).into_iter().chain(depth.map(|depth| viewable("depth", depth))));
        all.extend(stencil.map(|image| Viewable { stencil: true, ..viewable("stencil", image) }));
        for (index, image) in others.iter().enumerate() {
            // The images of a ring take turns, so each is named by its age rather than by its own label.
            let name = match ring_of(image) {
                Some(ring) => match others[..index].iter().filter(|newer| ring_of(newer) == Some(ring)).count() {
                    0 => ring.to_owned(),
                    age => format!("{ring} -{age}"),
                },
                None => image.label().trim_end_matches(".color0").to_owned(),
            };
            all.push(Viewable { levels: self.scene.levels(), ..viewable(&name, image.clone()) });
        }
        all.into_iter().fold(Vec::new(), |mut kept: Vec<Viewable>, viewable| {
            if viewable.stencil || kept.iter().all(|known| known.image != viewable.image) {
                kept.push(viewable);
            }
            kept
        })
    }
}

/// The name of the ping-pong that `image` is a part of.
fn ring_of(image: &Image) -> Option<&str> {
    image.label().split_once('[').map(|(ring, _)| ring)
}
