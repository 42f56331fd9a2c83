//! The tiles of a game's letters, and of its dialogue box.

use super::built_in_font;
use super::image::{Colour, Image, Pixel, written_colour};
use super::picture::{Picture, Purpose};
use crate::mistakes::Result;
use crate::project::Project;
use crate::syntax::{Node, Verb};

const WHITE: Colour = 0xEEE;
const NIGHT_BLUE: Colour = 0x400;
/// Of the box's nine tiles, this is the one behind the letters.
pub(crate) const FILL_TILE: usize = 4;

#[derive(Default)]
pub(crate) struct Lettering {
    pub(crate) glyphs: Vec<Image>,
    /// The frame's nine, the cursor, the sign that there is more, and then its glyphs.
    pub(crate) dialogue: Vec<Image>,
}

struct Pen<'a> {
    project: &'a Project<'a>,
    ink: Colour,
    shadow: Colour,
    own: Option<Image>,
}

impl Lettering {
    pub(crate) fn draw(project: &Project, glyphs: &[u8], dialogue_glyphs: &[u8]) -> Result<Self> {
        let line = |verb| project.declared(Verb::Game).flat_map(|game| game.children(verb)).next();
        let colour = |verb, name, usual| {
            line(verb)
                .and_then(|line| line.get(name))
                .map_or(Ok(usual), |written| written_colour(project, written))
        };
        let (ink, shadow) = (colour(Verb::Ink, "colour", WHITE)?, colour(Verb::Ink, "shadow", 0)?);
        let mut own = line(Verb::Font).map(|line| read_font(project, line)).transpose()?;
        if line(Verb::Ink).is_some() && own.as_ref().is_some_and(|font| font.colours().len() == 1) {
            own = own
                .map(|font| font.mapped(|pixel| pixel.colour().map_or(pixel, |_| Pixel::of(ink))));
        }
        let pen = Pen { project, ink, shadow, own };
        let frame = match line(Verb::DialogueFrame) {
            Some(line) => read_frame(project, line)?,
            None => plain_frame(
                colour(Verb::DialogueColours, "colour", NIGHT_BLUE)?,
                colour(Verb::DialogueColours, "border", ink)?,
            ),
        };
        let mut dialogue: Vec<_> =
            (0..9).map(|index| frame.part(index % 3 * 8, index / 3 * 8, 8, 8)).collect();
        let letters = ['▶', '▼']
            .into_iter()
            .chain(dialogue_glyphs.iter().map(|&code| project.font.letter_of(code)));
        for glyph in letters.map(|letter| pen.draw(letter)) {
            dialogue.push(Image::from_fn(8, 8, |x, y| {
                glyph.at(x, y).over(dialogue[FILL_TILE].at(x, y))
            }));
        }
        Ok(Self {
            glyphs: glyphs.iter().map(|&code| pen.draw(project.font.letter_of(code))).collect(),
            dialogue,
        })
    }
}

impl Pen<'_> {
    /// A font of capitals alone serves for small letters too. What it still lacks is the built-in one's.
    fn draw(&self, letter: char) -> Image {
        let own = |letter: char| {
            let font = self.own.as_ref()?;
            let index = self.project.font.own_letters.iter().position(|&known| known == letter)?;
            let across = font.width / 8;
            Some(font.part(index % across * 8, index / across * 8, 8, 8))
                .filter(|glyph| !glyph.is_clear())
        };
        let found = own(letter).or_else(|| own(letter.to_uppercase().next()?));
        found.unwrap_or_else(|| built_in_font::draw(letter, self.ink, self.shadow))
    }
}

fn read_font(project: &Project, line: &Node) -> Result<Image> {
    let image = Picture::named(project, &line["file"], Purpose::Lettering)?
        .image
        .mapped(|pixel| pixel.with_priority(false));
    let room = (image.width / 8) * (image.height / 8);
    if image.width % 8 != 0 || image.height % 8 != 0 {
        return line["file"].span.fail(format!(
            "this is {}x{} pixels, and a font is a grid of letters of 8x8",
            image.width, image.height
        ));
    }
    if let Some(letters) = line.get("letters").filter(|_| project.font.own_letters.len() > room) {
        return letters.span.fail(format!(
            "these are {} letters, and the picture has {room}",
            project.font.own_letters.len()
        ));
    }
    // With nothing clear in it, the colour that it has most of is its paper.
    let count = |colour: &Colour| {
        image.pixels.iter().filter(|pixel| pixel.colour() == Some(*colour)).count()
    };
    let paper =
        image.colours().iter().max_by_key(count).filter(|_| !image.pixels.contains(&Pixel::CLEAR));
    Ok(match paper {
        Some(paper) => image.without(paper),
        None => image,
    })
}

fn read_frame(project: &Project, line: &Node) -> Result<Image> {
    let image = Picture::named(project, &line["file"], Purpose::Lettering)?.image;
    if (image.width, image.height) != (24, 24) {
        return line["file"].span.fail(format!(
            "this is {}x{} pixels, and a frame is 24x24: its corners, its sides and its middle",
            image.width, image.height
        ));
    }
    Ok(image)
}

fn plain_frame(fill: Colour, border: Colour) -> Image {
    Image::from_fn(24, 24, |x, y| {
        let (across, down) = (x.min(23 - x), y.min(23 - y));
        let is_corner = across == 2 && down == 2;
        Pixel::of(if across.min(down) == 2 && !is_corner { border } else { fill })
    })
}
