//! An application with everything that keeps state across frames. Its pipelines take too long to compile for each
//! fault, so its [`Tools`] stay, and each run makes a new [`World`] with them.

use ashglow::draw::effects::{Chain, Effect, Fade, FrameBlend, ShaderEffect};
use ashglow::draw::*;
use ashglow::glam::ivec2;
use ashglow::gpu::ash::vk;
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Error, Extent, Rect, Result};

use crate::support::*;

const EXTENT: Extent = Extent::new(16, 12);
const STEPS: usize = 7;
const NO_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;

/// What becomes of a frame in which a step fails.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Recovery {
    /// It is dropped, and recorded again.
    Drop,
    /// The step is tried again in it.
    CarryOn,
}

/// What a run has to go through.
struct Trouble<'a> {
    recovery: Recovery,
    /// Before each frame, another is dropped after so many steps.
    dropped_after: Option<usize>,
    on_fault: &'a mut dyn FnMut(),
}

impl Trouble<'_> {
    fn retry<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        loop {
            match attempt(self) {
                Err(Error::OutOfMemory(_)) => (self.on_fault)(),
                result => return result,
            }
        }
    }
}

struct Tools {
    queue: Queue,
    painter: Painter,
    chain: Chain,
    picker: Picker,
    echo: ShaderEffect,
}

struct World {
    /// One for each path.
    canvases: [Canvas; 2],
    /// One for each effect.
    results: [Image; 3],
    layer: Retained,
    map: TileMap,
    font: Font,
    fade: Fade,
    blend: FrameBlend,
}

impl World {
    fn new(device: &Device, painter: &mut Painter) -> Result<Self> {
        let canvas = || Canvas::new(device, &CanvasDesc { ids: true, ..CanvasDesc::new(EXTENT) });
        let image = || Image::new(device, &ImageDesc::new("result", EXTENT, Format::Rgba8));
        let (canvases, results) = ([canvas()?, canvas()?], [image()?, image()?, image()?]);
        let (mut data, cell) = (MapData::new(Grid::orthogonal(Extent::new(4, 4))), Extent::new(4, 4));
        data.add_tileset(Bitmap::from_fn(Extent::new(8, 4), |x, y| [x as u8 * 30, y as u8 * 60, 99, 255]), cell);
        // The view straddles two chunks, and the right one is empty until it is edited.
        let cells = Cells::from_fn(Rect::new(-30, 0, 34, 3), |cell| Tile((cell.x < 2).into()))?;
        data.layers.push(MapLayer::new("ground", LayerContent::Tiles(cells)));
        Ok(Self {
            canvases,
            results,
            layer: Retained::new(),
            map: TileMap::new(painter, data, &TextureDesc::NEAREST)?,
            // A font of its own has glyphs that the painter has never seen.
            font: Font::sans().with_fallback(&Font::sans()),
            fade: Fade::new(1.0),
            blend: FrameBlend::new([1.0; 3]),
        })
    }
}

impl Tools {
    fn new(device: &Device) -> Result<Self> {
        let echo = "uniform sampler2D source, previous; uniform int frame; in vec2 uv; out vec4 c;
                    void main() { c = 0.5 * texture(source, uv) + 0.25 * texture(previous, uv) + 0.1 * frame; }";
        Ok(Self {
            queue: Queue::new(device, &QueueDesc::default())?,
            painter: Painter::new(device)?,
            chain: Chain::new(),
            picker: Picker::new(device)?,
            echo: ShaderEffect::from_glsl(device, "echo", echo)?,
        })
    }

    /// Records the first so many steps of frame `number`, and submits it only if that is all of them.
    fn frame(
        &mut self,
        world: &World,
        number: usize,
        steps: usize,
        trouble: &mut Trouble<'_>,
    ) -> Result<(Vec<Readback>, Option<AreaPick>)> {
        let [mut sprites, mut all] = [(); 2].map(|()| Scene::new(Color::BLACK));
        all.tile_map(&world.map, EXTENT);
        for scene in [&mut sprites, &mut all] {
            scene.retained(&world.layer, 0);
            scene.text(Text::new(["a", "ab"][number]).font(&world.font).size(9.0));
        }
        let (mut frame, mut readbacks, mut pick) = (self.queue.begin_frame()?, Vec::new(), None);
        if number == 0 {
            self.echo.restart(&frame);
        }
        let (fade, echo) = (world.fade.after(1.0), self.echo.after(1.0));
        let effects: [&dyn Effect; 3] = [&fade, &world.blend, &echo];
        for step in 0..steps {
            let mut record = |_: &mut Trouble<'_>| match step {
                0 | 1 => {
                    self.painter.set_path([DrawPath::Raster, DrawPath::Compute][step]);
                    self.painter.draw(&mut frame, &world.canvases[step], [&sprites, &all][step])
                }
                2..=4 => {
                    let (source, target) = (world.canvases[1].color(), &world.results[step - 2]);
                    self.chain.apply(&mut frame, &[effects[step - 2]], source, target)
                }
                5 => (self.picker.all(&mut frame, &mut self.painter, &world.canvases[0], &sprites, EXTENT.rect()))
                    .map(|asked| pick = Some(asked)),
                _ => {
                    let drawn = world.canvases.iter().flat_map(|canvas| canvas.framebuffer().images());
                    let read = drawn.chain(&world.results).map(|image| frame.read_image(image));
                    read.collect::<Result<_>>().map(|read| readbacks = read)
                }
            };
            if trouble.recovery == Recovery::CarryOn { trouble.retry(record) } else { record(trouble) }?;
        }
        if steps == STEPS {
            frame.submit()?;
        }
        Ok((readbacks, pick))
    }

    /// Makes a world, and returns the bytes of two frames of it, with edits before each.
    fn run(&mut self, mut trouble: Trouble<'_>) -> Result<[Vec<u8>; 2]> {
        let device = self.queue.device().clone();
        let mut world = trouble.retry(|_| World::new(&device, &mut self.painter))?;
        let art = world.map.textures()[0];
        let sprite = |id: i32| Sprite::new(&art).at([id as f32 * 2.0, 7.0]).id(id);
        let first = world.layer.insert(sprite(0))?;
        let mut frames = [Vec::new(), Vec::new()];
        for (number, bytes) in frames.iter_mut().enumerate() {
            world.map.set_tile(0, ivec2(1 + 2 * number as i32, 0), Tile(2))?;
            world.layer.set(first, sprite(1 + number as i32))?;
            // It hides the first, and makes the layer's buffer grow.
            world.layer.insert(sprite(1 + number as i32).id(10 + number as i32))?;
            self.painter.update_texture(&art, [number as i32, 1], &bitmap(1, &[WHITE]))?;
            if let Some(steps) = trouble.dropped_after {
                self.frame(&world, number, steps, &mut trouble)?;
            }
            let (readbacks, pick) = trouble.retry(|trouble| self.frame(&world, number, STEPS, trouble))?;
            let ids = trouble.retry(|_| pick.as_ref().unwrap().wait())?;
            assert_eq!(ids, [&[1, 10][..], &[2, 10, 11]][number]);
            *bytes = trouble.retry(|_| readbacks.iter().map(Readback::values).collect::<Result<Vec<_>>>())?.concat();
        }
        self.painter.remove_texture(&art)?;
        Ok(frames)
    }

    fn run_dropping(&mut self, dropped_after: Option<usize>) -> Result<[Vec<u8>; 2]> {
        self.run(Trouble { recovery: Recovery::Drop, dropped_after, on_fault: &mut || panic!("nothing should fail") })
    }
}

#[test]
fn no_failed_call_and_no_dropped_frame_leaves_a_trace() {
    with_device(restrictions(), |device| {
        let mut tools = Tools::new(device)?;
        // The first run compiles. A pipeline is kept once it is made, so letting one pass makes the next one fail.
        let mut failed = 0;
        device.inject_fault(Some("vkCreateComputePipelines"), 0, NO_MEMORY);
        let on_fault = &mut || {
            failed += 1;
            device.inject_fault(Some("vkCreateComputePipelines"), 1, NO_MEMORY);
        };
        let first = tools.run(Trouble { recovery: Recovery::CarryOn, dropped_after: None, on_fault })?;
        assert!(device.withdraw_fault() && failed >= 4, "only {failed} pipelines could fail");
        let control = tools.run_dropping(None)?;
        assert!(control == first && control[0] != control[1]);

        for steps in 0..STEPS {
            assert!(tools.run_dropping(Some(steps))? == control, "dropped after {steps} steps");
        }
        for recovery in [Recovery::Drop, Recovery::CarryOn] {
            for skip in 0.. {
                let mut failed = 0;
                device.inject_fault(None, skip, NO_MEMORY);
                let frames = tools.run(Trouble { recovery, dropped_after: None, on_fault: &mut || failed += 1 })?;
                assert!(frames == control, "{recovery:?} at call {skip}");
                if device.withdraw_fault() {
                    assert!(skip > 150, "only {skip} calls could fail");
                    break;
                }
                assert_eq!(failed, 1, "{recovery:?} at call {skip}");
            }
        }
        Ok(())
    });
}
