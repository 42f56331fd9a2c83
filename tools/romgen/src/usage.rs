//! How much of the console a game takes, and what to do if that is too much.

use crate::assets::layout::MOST_TILES;
use crate::emit::Generated;
use crate::mistakes::Result;
use crate::project::Project;
use crate::toolchain::Linked;

const ROM_BYTES: usize = 4 << 20;
const RAM_BYTES: usize = 64 << 10;
const STACK_BYTES: usize = 8 << 10;
/// The engine takes more RAM than it did when format 1 was new, and such a game must still build.
const LEAST_STACK_BYTES: usize = 2 << 10;

pub(crate) fn check_sizes(project: &Project, generated: &Generated, linked: &Linked) -> Result {
    if linked.rom_used > ROM_BYTES {
        let message = format!(
            "ROM overflow: the game takes {} bytes, and a cartridge holds {ROM_BYTES}; use smaller maps, or shorter samples",
            linked.rom_used
        );
        return project.settings.span.fail(message);
    }
    let Some(excess @ 1..) = (linked.ram_used + STACK_BYTES).checked_sub(RAM_BYTES) else {
        return Ok(());
    };
    let arrays = project.arrays.iter().map(|array| {
        let cure = format!("the array `{}`; shorten it", array.name);
        (array.value.length as usize * array.value.kind.stored_words() * 2, array.value.span, cure)
    });
    let pools = project.settings.limits.map(|(things, limit)| {
        let pool = match things {
            "projectiles" => "projectile_pool",
            "particles" => "particle_pool",
"tiles" => "tile_changes",
            _ => things,
        };
        let bytes = linked.sizes.get(pool).copied().unwrap_or(0);
        let lower = format!("lower `max {things}` in `game`, which is {limit}");
        match generated.largest_wait.filter(|_| things == "threads") {
            Some(wait) => (bytes, wait, format!("threads, as each has room for the values and the objects in scope that this wait keeps; {lower}")),
            None => (bytes, project.settings.span, format!("{things}; {lower}")),
        }
    });
    let (bytes, span, cure) =
        pools.into_iter().chain(arrays).max_by_key(|user| user.0).unwrap_or_default();
    if project.is_format_1() && excess <= STACK_BYTES - LEAST_STACK_BYTES {
        let left = STACK_BYTES - excess;
        let message = format!(
            "RAM is nearly full: it leaves {left} bytes for the stack, which should have {STACK_BYTES}. The most, {bytes}, go to {cure}"
        );
        project.sources.mistakes.warn(span, message);
        return Ok(());
    }
    span.fail(format!(
        "RAM overflow: the game needs {excess} bytes more than the {} beside the stack. The most, {bytes}, go to {cure}",
        RAM_BYTES - STACK_BYTES
    ))
}

pub(crate) fn describe(generated: &Generated, linked: &Linked) -> String {
    let mut lines = vec![
        format!(
            "ROM   {} of {ROM_BYTES} bytes; {} scripts in {} functions",
            linked.rom_used,
            generated.script_count,
            generated.functions.len()
        ),
        format!(
            "RAM   {} of {RAM_BYTES} bytes, and {} for the stack",
            linked.ram_used,
            STACK_BYTES.min(RAM_BYTES - linked.ram_used)
        ),
    ];
    for scene in &generated.scenes {
        let (name, tiles) = (&scene.name, scene.tiles);
        let mut line = format!(
            "VRAM  {tiles} of {MOST_TILES} tiles ({} bytes) and {} of 60 colours in {name}",
            tiles * 32,
            scene.colours
        );
        if !scene.streamed.is_empty() {
            line += &format!("; streamed: {}", scene.streamed.join(", "));
        }
        lines.push(line);
    }
    for scene in generated.scenes.iter().filter(|scene| scene.sleepers > 0) {
        lines.push(format!(
            "{} actors in {} sleep until the camera is near",
            scene.sleepers, scene.name
        ));
    }
    let modules: Vec<_> = generated.modules.iter().copied().collect();
    lines.push(format!(
        "Modules: {}",
        if modules.is_empty() { "none".into() } else { modules.join(", ") }
    ));
    lines.join("\n")
}
