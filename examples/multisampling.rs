//! Draws one slanting edge with each sample count that the device has. Colours are averaged there, and ids never are.

use std::collections::BTreeSet;

use ashglow::draw::{Canvas, CanvasDesc, Painter, Scene, Sprite};
use ashglow::gpu::{Device, DeviceDesc, Format, Queue, QueueDesc};
use ashglow::{Bitmap, Color, Extent};

fn main() -> ashglow::Result<()> {
    let device = Device::new(&DeviceDesc::default())?;
    let (mut queue, mut painter) = (Queue::new(&device, &QueueDesc::default())?, Painter::new(&device)?);
    let square = Sprite::new(&painter.add_texture(&Bitmap::from_fn(Extent::new(64, 64), |_, _| [255; 4]))?);
    let mut scene = Scene::new(Color::BLACK);
    scene.extend([square.tint(Color::BLACK).id(10), square.rotation(0.3).id(30)]);

    for samples in device.adapter().support(Format::Rgba8).samples() {
        let canvas = Canvas::new(&device, &CanvasDesc { ids: true, samples, ..CanvasDesc::new(Extent::new(64, 64)) })?;
        let mut frame = queue.begin_frame()?;
        painter.draw(&mut frame, &canvas, &scene)?;
        let [colors, ids] = [0, 1].map(|index| frame.read_image(&canvas.framebuffer().colors()[index]));
        frame.submit()?;
        let greys: BTreeSet<u8> = colors?.values::<[u8; 4]>()?.iter().map(|color| color[0]).collect();
        let ids = BTreeSet::from_iter(ids?.values::<i32>()?);
        println!("{samples} sample(s): ids {ids:?}, greys {greys:?}");
    }
    Ok(())
}
