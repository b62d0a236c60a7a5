//! The scenes `mrt` and `picking`, headless and in a real window.

use std::collections::BTreeSet;

use ashglow::{Bitmap, Extent, Rect};

use crate::desktop::{Desktop, Window};
use crate::support::*;

/// What `mrt` makes of an opaque colour.
fn three_ways([r, g, b, _]: [u8; 4]) -> [[u8; 4]; 3] {
    let grey = ((u32::from(r) + u32::from(g) + u32::from(b) + 1) / 3) as u8;
    [[r, g, b, 255], [255 - r, 255 - g, 255 - b, 255], [grey, grey, grey, 255]]
}

#[test]
fn mrt_writes_the_colour_its_inverse_and_its_grey_over_black() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(3));
    let alpha = |row: u32| [255, 0, 100][row as usize % 3];
    let image = Bitmap::from_fn(Extent::new(37, 21), |_, y| [rng.u8(..), rng.u8(..), rng.u8(..), alpha(y)]);
    folder.save("in.png", &image);
    for options in ["--image in.png", "--image in.png --samples 4", "--size 96x54 --frames 2"] {
        folder.run(&format!("render mrt --out . --validate {options}"));
        let targets = [0, 1, 2].map(|index| folder.picture(&format!("color{index}.png")));
        let source: Vec<[u8; 4]> =
            if options.contains("in.png") { image.premultiplied().collect() } else { targets[0].pixels().to_vec() };
        assert!(BTreeSet::from_iter(&source).len() > 100);
        for (index, target) in targets.iter().enumerate() {
            assert!(
                target.pixels().iter().copied().eq(source.iter().map(|&pixel| three_ways(pixel)[index])),
                "{options}: {index}"
            );
        }
    }
}

#[test]
fn a_key_steps_through_the_three_targets_with_the_source_inset() {
    const SOURCE: [u8; 4] = [200, 100, 30, 255];
    let (folder, desktop) = (Folder::new(), Desktop::new());
    folder.save("in.png", &Bitmap::from_fn(Extent::new(400, 300), |_, _| SOURCE));
    let mut window = desktop.open(&mut folder.command("demo mrt --image in.png --no-overlay --validate"));
    for index in [0, 1, 2, 0] {
        let wanted = (Some(three_ways(SOURCE)[index]), Some(SOURCE));
        window.wait_for("the next target", |w| {
            w.screenshot().filter(|shot| (shot.get(100, 150), shot.get(340, 250)) == wanted)
        });
        window.xdotool("windowactivate --sync %w key m");
    }
    window.close();
}

#[test]
fn the_editor_has_one_layout_whatever_the_samples() {
    let folder = Folder::new();
    let [one, four, other] = ["--samples 1", "--samples 4", "--seed 2"].map(|options| {
        folder.run(&format!("render picking --size 480x270 --out . --validate {options}"));
        folder.ids("ids.npy")
    });
    let differing = |ids: &[i32]| ids.iter().zip(&one).filter(|(a, b)| a != b).count();
    assert!(differing(&four) < one.len() / 100 && differing(&other) > one.len() / 5);
    assert!(BTreeSet::from_iter(&one).len() > 70 && four.iter().all(|id| (-1..78).contains(id)));
}

const SIZE: Extent = Extent::new(640, 360);

/// The ids of the editor's first frame.
struct Ids(Vec<i32>);

impl Ids {
    fn within(&self, rect: Rect) -> BTreeSet<i32> {
        let row = |y: i32| (rect.x..rect.right() as i32).map(move |x| self.0[(y * SIZE.width as i32 + x) as usize]);
        (rect.y..rect.bottom() as i32).flat_map(row).collect()
    }

    /// The points of the board around which all pixels have one id, with that id.
    fn plain(&self, margin: i32) -> impl Iterator<Item = (i32, i32, i32)> {
        (60..300).flat_map(|y| (60..440).map(move |x| (x, y))).filter_map(move |(x, y)| {
            let side = 2 * margin as u32 + 1;
            let ids = self.within(Rect::new(x - margin, y - margin, side, side));
            ids.first().filter(|_| ids.len() == 1).map(|&id| (x, y, id))
        })
    }
}

fn color_at(window: &Window<'_>, x: i32, y: i32) -> Option<[u8; 4]> {
    window.screenshot()?.get(x as u32, y as u32)
}

fn whites(picture: &Bitmap) -> usize {
    picture.pixels().iter().filter(|&&pixel| pixel == [255; 4]).count()
}

#[test]
fn the_editor_hovers_selects_drags_and_bands_at_any_scale() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    folder.run(&format!("render picking --size {SIZE} --out ."));
    let ids = Ids(folder.ids("ids.npy"));
    let (x, y, id) = ids.plain(2).find(|&(.., id)| id >= 0).unwrap();
    let (free_x, free_y) = (x, 12);
    assert_eq!(ids.within(Rect::new(free_x - 5, free_y - 5, 11, 11)), [-1].into());

    for (scale, samples) in [("1", 1), ("1.5", 4)] {
        let mut command =
            folder.command(&format!("demo picking --size {SIZE} --samples {samples} --no-overlay --validate"));
        let mut window = desktop.open(command.env("WINIT_X11_SCALE_FACTOR", scale));
        window.xdotool("windowactivate --sync %w mousemove --window %w 4 4");
        window.wait_for_title("id none | nothing selected");
        let plain = window.wait_for("the board", |w| color_at(w, x, y).filter(|color| color[..3] != [0; 3]));

        window.xdotool(&format!("mousemove --window %w {x} {y}"));
        window.wait_for_title(&format!("id {id} |"));
        window.wait_for("a highlight", |w| color_at(w, x, y).filter(|color| (0..3).all(|c| color[c] > plain[c])));
        assert_eq!(window.screenshot().as_ref().map(whites), Some(0));
        window.xdotool("click 1");
        window.wait_for_title(&format!("selected {{{id}}}"));
        window.wait_for("an outline", |w| w.screenshot().filter(|shot| whites(shot) > 30));

        // A band around nothing clears the selection, and one across the board takes all that shows in it.
        window.xdotool("mousemove --window %w 4 4 click 1");
        window.wait_for_title("nothing selected");
        let banded = ids.within(Rect::new(4, 4, 487, 340)).len() - 1;
        window.xdotool("mousedown 1 mousemove --window %w 490 343 mouseup 1");
        window.wait_for_title(&format!("| {banded} selected"));

        window.xdotool("mousemove --window %w 4 4 click 1");
        window.wait_for_title("nothing selected");
        // All in one burst, so that the gesture is over before its pick is answered.
        let (from, to) = (format!("mousemove --window %w {x} {y}"), format!("mousemove --window %w {free_x} {free_y}"));
        window.xdotool(&format!("{from} mousedown 1 {to} mouseup 1 {from}"));
        window.wait_for_title(&format!("selected {{{id}}}"));
        window.xdotool(&to);
        window.wait_for_title(&format!("id {id} | selected {{{id}}}"));
        window.xdotool(&from);
        window.wait_for("the piece to be gone", |w| Some(()).filter(|()| !w.title().contains(&format!("id {id} |"))));
        window.close();
    }
}

#[test]
fn a_band_with_control_held_reaches_hidden_pieces() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    folder.save("square.png", &Bitmap::from_fn(Extent::new(8, 8), |_, _| [200, 100, 30, 255]));
    let scene = format!("picking --size {SIZE} --image square.png --count 64");
    folder.run(&format!("render {scene} --out ."));
    let (ids, band) = (Ids(folder.ids("ids.npy")), Rect::new(4, 4, 260, 170));
    let visible = ids.within(band).len() - 1;
    let mut window = desktop.open(&mut folder.command(&format!("demo {scene} --no-overlay --validate")));
    window.wait_for_title("nothing selected");
    window.xdotool("windowactivate --sync %w keydown ctrl mousemove --window %w 4 4 mousedown 1");
    window.xdotool("mousemove --window %w 263 173 mouseup 1 keyup ctrl");
    let count =
        |title: String| title.split(" | ").find_map(|part| part.strip_suffix(" selected")?.parse::<usize>().ok());
    assert!(window.wait_for("a selection", |window| count(window.title())) > visible);
    window.close();
}
