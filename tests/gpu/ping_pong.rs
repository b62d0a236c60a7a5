//! Ping-pong of images, framebuffers and buffers.

use ashglow::gpu::*;
use ashglow::{Extent, Misuse, Result};

use crate::support::*;

const ADD_ONE: &str = "layout(binding = 0) uniform usampler2D before; layout(location = 0) out uint after;
                       void main() { after = texelFetch(before, ivec2(gl_FragCoord.xy), 0).r + 1u; }";
const ADD_ONE_IN_COMPUTE: &str = "layout(binding = 0, r32ui) readonly uniform uimage2D before;
                                  layout(binding = 1, r32ui) writeonly uniform uimage2D after;
                                  void main() { imageStore(after, ivec2(0), imageLoad(before, ivec2(0)) + 1u); }";

/// Life on a torus, with 32 cells to a texel, so that a thousand generations of a million cells are quick.
const LIFE: &str = "layout(binding = 0) uniform usampler2D cells; layout(location = 0) out uint next;
    uint word(int x, int y) {
        ivec2 size = textureSize(cells, 0);
        return texelFetch(cells, (ivec2(gl_FragCoord.xy) + ivec2(x, y) + size) % size, 0).r;
    }
    uint ones = 0u, twos = 0u, crowded = 0u;
    void count(uint bits) { uint carry = ones & bits; ones ^= bits; crowded |= twos & carry; twos ^= carry; }
    uint row(int y) {
        uint bits = word(0, y);
        count(bits << 1 | word(-1, y) >> 31);
        count(bits >> 1 | word(1, y) << 31);
        return bits;
    }
    void main() { count(row(-1)); count(row(1)); uint alive = row(0); next = twos & ~crowded & (ones | alive); }";

fn step(frame: &mut Frame, ring: &PingPong, pipeline: &GraphicsPipeline) -> Result<()> {
    let step = ring.advance(frame);
    let past = (1..ring.depth()).map(|age| step.past(age).map(Use::sampled)).collect::<Result<Vec<_>>>()?;
    let draw = Draw { bindings: &[step.previous().sampled()], ..Draw::vertices(3) };
    frame.pass(&PassDesc { uses: &past, ..PassDesc::new("step", step.target()) }, |pass| pass.draw(pipeline, &draw))
}

fn step_in_compute(frame: &mut Frame, ring: &PingPong, pipeline: &ComputePipeline) -> Result<()> {
    let step = ring.advance(frame);
    let uses = &[Use::read(step.previous()), Use::overwrite(step.target())];
    let dispatch =
        Dispatch { bindings: &[step.previous().storage(), step.target().storage()], ..Dispatch::groups(1, 1, 1) };
    frame.compute(&ComputeDesc { name: "step", uses }, |pass| pass.dispatch(pipeline, &dispatch))
}

fn counter(gpu: &Gpu, depth: u32) -> Result<PingPong> {
    PingPong::new(&gpu.device, "ring", Extent::new(1, 1), Format::R32Uint, depth)
}

/// The first value of each image, from the newest back.
fn past(gpu: &mut Gpu, ring: &PingPong) -> Result<Vec<u32>> {
    (0..ring.depth()).map(|age| Ok(gpu.read::<u32>(ring.latest().past(age)?)?[0])).collect()
}

fn seeded<T: bytemuck::Pod>(gpu: &mut Gpu, extent: Extent, format: Format, values: &[T]) -> Result<PingPong> {
    let ring = PingPong::new(&gpu.device, "ring", extent, format, 2)?;
    let seed = Image::with_data(&gpu.device, &ImageDesc::new("seed", extent, format), values)?;
    gpu.frame(|frame| ring.seed(frame, &seed))?;
    Ok(ring)
}

#[test]
fn history_is_neither_blank_nor_off_by_one() {
    with_gpu(|gpu| {
        let (add, add_in_compute) = (gpu.fullscreen(ADD_ONE)?, gpu.compute(ADD_ONE_IN_COMPUTE)?);
        for (depth, steps_a_frame) in [(2, 1), (3, 1), (5, 1), (2, 10), (3, 5), (5, 2)] {
            let ring = counter(gpu, depth)?;
            for _ in 0..10 / steps_a_frame {
                gpu.frame(|frame| {
                    (0..steps_a_frame).try_for_each(|index| match index % 3 {
                        1 => step_in_compute(frame, &ring, &add_in_compute),
                        _ => step(frame, &ring, &add),
                    })
                })?;
            }
            assert_eq!(past(gpu, &ring)?, (0..depth).map(|age| 10 - age).collect::<Vec<_>>());
            assert_misuse(ring.latest().past(depth), Misuse::OutOfBounds, &["deeper"]);
        }
        assert_misuse(counter(gpu, 1), Misuse::Value, &["'ring'", "2 or more"]);
        Ok(())
    });
}

#[test]
fn chains_get_exactly_the_barriers_they_need_within_and_across_frames() {
    const READ: &str = "COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE -> FRAGMENT_SHADER/SHADER_SAMPLED_READ, \
                        COLOR_ATTACHMENT_OPTIMAL -> SHADER_READ_ONLY_OPTIMAL";
    const DRAW: &str = "FRAGMENT_SHADER/NONE -> COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE, \
                        UNDEFINED -> COLOR_ATTACHMENT_OPTIMAL";
    with_gpu(|gpu| {
        let add = gpu.fullscreen(ADD_ONE)?;
        for depth in [2, 3] {
            let ring = counter(gpu, depth)?;
            gpu.frame(|frame| (0..depth).try_for_each(|_| step(frame, &ring, &add)))?;
            for first in [0, 2, 4] {
                gpu.frame(|frame| (0..2).try_for_each(|_| step(frame, &ring, &add)))?;
                // The image from two steps back is already readable, and needs none.
                let pass = |n: u32| {
                    format!(
                        "step (render)\n    ring[{}]: {READ}\n    ring[{}]: {DRAW}\n",
                        (n + depth - 1) % depth,
                        n % depth
                    )
                };
                assert_eq!(gpu.queue.last_frame().to_string(), pass(first) + &pass(first + 1));
            }
        }
        Ok(())
    });
}

#[test]
fn a_dropped_frame_undoes_steps_seeds_clears_and_resizes() {
    with_gpu(|gpu| {
        let (ring, add) = (counter(gpu, 3)?, gpu.fullscreen(ADD_ONE)?);
        gpu.frame(|frame| (0..4).try_for_each(|_| step(frame, &ring, &add)))?;
        let mut frame = gpu.queue.begin_frame()?;
        step(&mut frame, &ring, &add)?;
        ring.seed(&mut frame, ring.latest().target())?;
        ring.clear(&mut frame)?;
        ring.resize(&mut frame, Extent::new(5, 5))?;
        ring.set_depth(&mut frame, 4)?;
        drop(frame);
        assert_eq!((ring.extent(), past(gpu, &ring)?), (Extent::new(1, 1), vec![4, 3, 2]));

        assert_misuse(gpu.frame(|frame| ring.resize(frame, Extent::new(0, 0))), Misuse::Empty, &["ring"]);
        gpu.frame(|frame| ring.resize(frame, Extent::new(2, 2)).and_then(|()| ring.set_depth(frame, 4)))?;
        assert_eq!(past(gpu, &ring)?, [4, 3, 2, 2]);
        gpu.frame(|frame| ring.clear(frame))?;
        assert_eq!(past(gpu, &ring)?, [0; 4]);
        Ok(())
    });
}

#[test]
fn a_resize_anchors_scales_or_clears() {
    with_gpu(|gpu| {
        let cases: [(Resize, u32, &[i32]); 6] = [
            (Resize::default(), 4, &[7, i32::MAX, -1, -1]),
            (Resize::CENTER, 4, &[-1, 7, i32::MAX, -1]),
            (Resize::Anchor([1.0, 1.0]), 1, &[i32::MAX]),
            (Resize::TOP_LEFT, 1, &[7]),
            (Resize::Scale, 4, &[7, 7, i32::MAX, i32::MAX]),
            (Resize::Clear, 3, &[-1; 3]),
        ];
        for (how, width, wanted) in cases {
            let ring = seeded(gpu, Extent::new(2, 1), Format::R32Sint, &[7, i32::MAX])?;
            gpu.frame(|frame| ring.resize_with(frame, Extent::new(width, 1), how))?;
            assert_eq!(gpu.read::<i32>(ring.latest().previous())?, wanted, "{how:?}");
        }
        Ok(())
    });
}

#[test]
fn every_colour_format_can_be_seeded_and_scaled() {
    with_gpu(|gpu| {
        let adapter = gpu.device.adapter().clone();
        for &format in Format::ALL.iter().filter(|&&format| !format.is_depth() && adapter.support(format).blit_to) {
            let bytes = vec![0x3c_u8; format.bytes() as usize];
            let ring = seeded(gpu, Extent::new(1, 1), format, &bytes)?;
            gpu.frame(|frame| ring.resize_with(frame, Extent::new(2, 1), Resize::Scale))?;
            assert_eq!(gpu.read::<u8>(ring.latest().target())?, bytes.repeat(2), "{format:?}");
        }
        let (ring, picture) = (counter(gpu, 2)?, gpu.image("picture", 1, 1, Format::Rgba8)?);
        assert_misuse(gpu.frame(|frame| ring.seed(frame, &picture)), Misuse::FormatMismatch, &["picture", "ring"]);
        Ok(())
    });
}

#[test]
fn framebuffers_step_all_their_attachments() {
    with_gpu(|gpu| {
        let attachments = &[Format::R32Uint, Format::R32Float, Format::DepthStencil];
        let desc = FramebufferDesc { attachments, ..FramebufferDesc::new("state", Extent::new(1, 1)) };
        let ring = PingPong::framebuffers(&gpu.device, &desc, 2)?;
        let pipeline = gpu.fullscreen(
            "layout(binding = 0) uniform usampler2D a; layout(binding = 1) uniform sampler2D b;
             layout(location = 0) out uint count; layout(location = 1) out float sum;
             void main() { count = texelFetch(a, ivec2(0), 0).r + 1u; sum = texelFetch(b, ivec2(0), 0).r + count; }",
        )?;
        let white = Image::from_bitmap(&gpu.device, "white", &bitmap(1, &[WHITE]))?;
        gpu.frame(|frame| {
            ring.seed(frame, 1, &white)?;
            for _ in 0..4 {
                let step = ring.advance(frame);
                let [a, b] = [0, 1].map(|index| &step.previous().colors()[index]);
                let desc =
                    PassDesc { uses: &[Use::sampled(a), Use::sampled(b)], ..PassDesc::new("step", step.target()) };
                let draw = Draw { bindings: &[a.nearest(), b.nearest()], ..Draw::vertices(3) };
                frame.pass(&desc, |pass| pass.draw(&pipeline, &draw))?;
            }
            ring.resize(frame, Extent::new(2, 1))?;
            ring.resize_with(frame, Extent::new(2, 2), Resize::Scale)
        })?;
        let latest = ring.latest();
        assert_eq!(gpu.read::<u32>(&latest.target().colors()[0])?, [4, 0, 4, 0]);
        assert_eq!(gpu.read::<f32>(&latest.target().colors()[1])?, [11.0, 0.0, 11.0, 0.0]);
        gpu.frame(|frame| ring.clear(frame))?;
        assert_eq!(gpu.read::<u32>(&latest.target().colors()[0])?, [0; 4]);
        Ok(())
    });
}

#[test]
fn buffers_look_two_steps_back() {
    with_gpu(|gpu| {
        let ring = PingPong::buffers(&gpu.device, "fibonacci", 4, 3)?;
        let pipeline = gpu.compute(
            "layout(binding = 0) readonly buffer A { uint a; }; layout(binding = 1) readonly buffer B { uint b; };
             layout(binding = 2) writeonly buffer C { uint c; }; void main() { c = a + b; }",
        )?;
        let values = gpu.frame(|frame| {
            let one = frame.upload(&[1_u32])?;
            ring.seed(frame, one)?;
            for _ in 0..10 {
                let step = ring.advance(frame);
                let [c, b, a] = [step.target(), step.past(1)?, step.past(2)?];
                let desc = ComputeDesc { name: "add", uses: &[Use::read(a), Use::read(b), Use::overwrite(c)] };
                let dispatch = Dispatch { bindings: &[a.into(), b.into(), c.into()], ..Dispatch::groups(1, 1, 1) };
                frame.compute(&desc, |pass| pass.dispatch(&pipeline, &dispatch))?;
            }
            ring.resize(frame, 8)?;
            frame.read_buffer(ring.latest().target())
        })?;
        assert_eq!(values.values::<u32>()?, [144, 0]);
        gpu.frame(|frame| ring.clear(frame))?;
        assert_eq!(gpu.frame(|frame| frame.read_buffer(ring.latest().target()))?.values::<u32>()?, [0, 0]);
        Ok(())
    });
}

fn world(gpu: &mut Gpu, side: u32, cells: &[(u32, u32)]) -> Result<PingPong> {
    let mut words = vec![0_u32; (side * side / 32) as usize];
    cells.iter().for_each(|(x, y)| words[((y * side + x) / 32) as usize] |= 1 << (x % 32));
    seeded(gpu, Extent::new(side / 32, side), Format::R32Uint, &words)
}

fn population_after(gpu: &mut Gpu, world: &PingPong, life: &GraphicsPipeline, generations: u32) -> Result<u32> {
    gpu.frame(|frame| (0..generations).try_for_each(|_| step(frame, world, life)))?;
    Ok(gpu.read::<u32>(world.latest().target())?.iter().map(|word| word.count_ones()).sum())
}

#[test]
fn the_r_pentomino_has_its_known_populations() {
    with_gpu(|gpu| {
        let life = gpu.fullscreen(LIFE)?;
        let world = world(gpu, 1024, &[(512, 511), (513, 511), (511, 512), (512, 512), (512, 513)])?;
        assert_eq!(population_after(gpu, &world, &life, 100)?, 121);
        assert_eq!(population_after(gpu, &world, &life, 1003)?, 116);
        Ok(())
    });
}

#[test]
fn a_blinker_survives_a_resize() {
    with_gpu(|gpu| {
        let (life, world) = (gpu.fullscreen(LIFE)?, world(gpu, 64, &[(31, 40), (32, 40), (33, 40)])?);
        assert_eq!(population_after(gpu, &world, &life, 3)?, 3);
        gpu.frame(|frame| world.resize(frame, Extent::new(96 / 32, 96)))?;
        assert_eq!(population_after(gpu, &world, &life, 7)?, 3);
        Ok(())
    });
}

#[test]
fn ten_thousand_steps_leak_nothing() {
    with_gpu(|gpu| {
        let (ring, add) = (counter(gpu, 3)?, gpu.fullscreen(ADD_ONE)?);
        let mut memory = Vec::new();
        for number in 0..100 {
            gpu.frame(|frame| {
                ring.resize(frame, Extent::new(1 + number % 2, 1))?;
                (0..100).try_for_each(|_| step(frame, &ring, &add))
            })?;
            if number % 50 == 49 {
                gpu.queue.wait_idle()?;
                memory.push(gpu.device.memory_in_use());
            }
        }
        assert_eq!(memory[0], memory[1]);
        assert_eq!(past(gpu, &ring)?, [10_000, 9_999, 9_998]);
        Ok(())
    });
}
