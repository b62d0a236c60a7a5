//! `ashglow render` and `ashglow info`.

use std::collections::HashSet;
use std::fs;

use ashglow::harness::npy::Values;
use ashglow::{Bitmap, Extent};

use crate::support::*;

#[test]
fn sprites_writes_every_attachment_and_picks_what_the_ids_hold() {
    let folder = Folder::new();
    let printed =
        folder.run("render sprites --out a/b --size 200x120 --count 300 --frames 3 --pick 100,64 --explain --validate");
    let ids = folder.ids("a/b/ids.npy");
    assert_eq!(printed.lines().last().unwrap(), ids[64 * 200 + 100].to_string());
    assert!(
        printed.contains("trail (render)") && printed.contains("-> FRAGMENT_SHADER/SHADER_SAMPLED_READ"),
        "{printed}"
    );
    assert!(ids.iter().collect::<HashSet<_>>().len() > 100 && ids.iter().all(|id| (-1..300).contains(id)));

    let picture = folder.picture("a/b/color0.png");
    assert!(picture.extent() == Extent::new(200, 120) && picture.pixels().iter().all(|pixel| pixel[3] == 255));
    let Values::F32(depths) = folder.array("a/b/depth.npy").values().clone() else { panic!("depth is not float32") };
    assert!(ids.iter().zip(depths).all(|(&id, depth)| (id >= 292) == (depth < 1.0)), "only the last group has depth");
    assert_eq!(folder.array("a/b/stencil.npy").values(), &Values::U8(vec![0; 200 * 120]));
    assert_eq!(folder.run("render sprites --out c --size 8x8 --pick -1,900"), "none\n");
}

#[test]
fn a_render_repeats_byte_for_byte_and_the_seed_changes_it() {
    let folder = Folder::new();
    for scene in ["sprites --size 96x64 --count 50", "tiles"] {
        let files = ["", "", "--seed 2"].map(|seed| {
            folder.run(&format!("render {scene} --out . --frames 2 {seed}"));
            fs::read(folder.path("color0.png")).unwrap()
        });
        assert!(files[0] == files[1] && files[0] != files[2], "{scene}");
    }
}

#[test]
fn the_trail_shows_where_the_users_image_has_been() {
    let folder = Folder::new();
    folder.save("green.png", &Bitmap::from_fn(Extent::new(300, 300), |_, _| [0, 255, 0, 255]));
    let faint = [1, 10].map(|frames| {
        folder.run(&format!(
            "render sprites --image green.png --out . --size 300x200 --count 16 --frames {frames} --buffers 3"
        ));
        let (picture, ids) = (folder.picture("color0.png"), folder.ids("ids.npy"));
        assert!(picture.pixels().contains(&[0, 255, 0, 255]));
        picture
            .pixels()
            .iter()
            .zip(ids)
            .filter(|&(pixel, id)| id == -1 && pixel[1] > pixel[0].max(pixel[2]).saturating_add(20))
            .count()
    });
    assert!(faint[0] == 0 && faint[1] > 20, "{faint:?}");
}

#[test]
fn tiles_swaps_a_few_tiles_and_places_its_characters_anew_on_each_frame() {
    let folder = Folder::new();
    let changed_cells = |count: u32| {
        folder.run(&format!("render tiles --out . --frames 2 --count {count} --every-frame --format ppm --validate"));
        let (first, second) = (folder.picture("frame-0001.ppm"), folder.picture("frame-0002.ppm"));
        assert_eq!((first.extent(), &second), (Extent::new(480, 480), &folder.picture("color0.ppm")));
        let middle = |cell: u32| (cell % 15 * 32 + 16, cell / 15 * 32 + 16);
        (0..225).map(middle).filter(|&(x, y)| first.get(x, y) != second.get(x, y)).count()
    };
    assert!((8..=32).contains(&changed_cells(0)));
    assert!(changed_cells(128) > 100);
}

#[test]
fn a_folder_that_is_used_again_keeps_and_names_its_earlier_files() {
    let folder = Folder::new();
    let warning = |arguments: &str| {
        let output = folder.command(&format!("render {arguments} --size 4x4 --out out")).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(warning("sprites --count 1 --frames 3 --every-frame"), "");
    assert_eq!(warning("sprites --count 1 --frames 3 --every-frame"), "");
    let second = warning("fade --frames 2 --every-frame");
    assert!(second.contains("holds depth.npy, frame-0003.png, ids.npy, stencil.npy, from"), "{second}");
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 7);
}

#[test]
fn a_render_does_not_replace_its_own_input() {
    let folder = Folder::new();
    let picture = Bitmap::from_fn(Extent::new(2, 2), |_, _| [200, 10, 10, 255]);
    folder.save("color1.png", &picture);
    folder.save("frame-0002.png", &picture);
    folder.refuses("render mrt --image color1.png --out .", &["color1.png", "--out"]);
    folder.refuses("render frame-0002.png --frames 2 --every-frame --out .", &["frame-0002.png", "--out"]);
    folder.run("render color1.png --out .");
    assert_eq!(folder.picture("color1.png"), picture);
}

#[test]
fn info_marks_the_chosen_device_and_lists_its_formats() {
    let printed = Folder::new().run("info");
    assert_eq!(printed.matches("(chosen)").count(), 1);
    assert!(printed.contains("R32_SINT") && printed.contains("colour attachments"), "{printed}");
}
